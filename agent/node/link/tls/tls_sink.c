// SPDX-License-Identifier: MIT
/* Carries the sender's bytes to a collector, and connects again whenever it has to. */
#include <errno.h>

#include "agent/node/link/tls/standby.h"
#include "agent/node/link/tls/uplink.h"
#include "platform/base/random.h"
#include "platform/fs/file.h"

#define DEFAULT_LINGER_NS (30 * NS_PER_S)

/* What follows a connection. */
enum sequel {
	SEQUEL_AT_ONCE,
	SEQUEL_BACK_OFF,
	SEQUEL_NONE, /* Every collector refuses for good. */
};

static void block_on_entropy(int channel, const void *unused)
{
	(void)channel;
	(void)unused;
	random_await();
}

static enum status open_uplink(struct sink *sink, const struct link_settings *settings)
{
	struct uplink *uplink = sink->state;
	enum status status;

	sink->confinement.needs = NEED_NETWORK;
	uplink->linger_ns = settings->linger_ns ? settings->linger_ns : DEFAULT_LINGER_NS;
	uplink->pace.rate = settings->bandwidth;
	uplink->stored = settings->stored;
	/* First, so that the helpers never hold the key. */
	status = collector_list_open(&uplink->roster, settings);
	/* The link only looks at the pool, but it fills far sooner while some process blocks on it.
	 */
	if (!status && !sink->rehearsal && !random_is_ready())
		helper_fork(&uplink->entropy_helper, &settings->user, block_on_entropy, NULL);
	return status ? status
		      : credentials_load(&uplink->credentials, TLS_AGENT, &settings->credentials);
}

static void note_progress(struct uplink *uplink)
{
	struct contact *contact = uplink->roster.current;

	uplink->give_up_ns = CLOCK_NEVER;
	feed_made_room(uplink->feed);
	if (uplink->troubled)
		say("%s is taking the capture", contact->name);
	uplink->troubled = false;
	uplink->roster.failures = 0;
	contact->standing = STANDING_GOOD;
	contact->trouble[0] = '\0';
}

static enum status start_uplink(struct sink *sink, const struct delivery *delivery)
{
	struct uplink *uplink = sink->state;

	(void)delivery;
	uplink->fd = -1;
	return STATUS_OK;
}

/* Passes freed room on, and returns whether there is still a reason to go on. */
static bool carry_on(struct uplink *uplink)
{
	struct feed *feed = uplink->feed;
	uint64_t now_ns = clock_steady_ns();

	if (turns_advanced(&uplink->turns))
		note_progress(uplink);
	if (uplink->give_up_ns == CLOCK_NEVER &&
	    (feed->hurried || (uplink->stored && turns_own_backlog(&uplink->turns)))) {
		uplink->give_up_ns = now_ns + uplink->linger_ns;
		uplink->grace_bytes =
			uplink->turns.sender->delivery.description.bytes + 2 * FRAME_MAX_BYTES;
	}
	uplink->give_up_ns = MIN(uplink->give_up_ns, feed->yield_ns);
	if (feed->between_windows && feed->busy)
		return false;
	return !feed->abandoned && !turns_done(&uplink->turns) && now_ns < uplink->give_up_ns;
}

/* Returns 0 if the connection has served its turn. */
static int converse(struct uplink *uplink, struct sender *sender)
{
	for (;;) {
		int result = uplink_exchange(uplink, sender);

		if (!uplink_survives(result))
			return result;
		if (!carry_on(uplink))
			return -ECANCELED;
		if (sender->jumped || turns_is_over(&uplink->turns))
			return 0;
		uplink_rest(uplink, sender, result, tls_events(uplink->tls));
	}
}

/* Says what went wrong unless it has been said, and picks the collector to try next. */
static enum sequel handle_trouble(struct uplink *uplink, const struct sender *sender, int error)
{
	uint16_t code = sender_was_refused(sender, error) ? sender->refusal.code : REFUSE_NONE;
	struct collector_list *roster = &uplink->roster;
	struct contact *contact = roster->current;
	char cause[ROSTER_CAUSE_SIZE];
	bool bad_parcel, last;

	if (code == REFUSE_HOLE_FILLED)
		return SEQUEL_BACK_OFF;
	uplink_judge(uplink, sender, error, cause);
	/* A damaged file in the spool is no reason to end the recording. */
	bad_parcel = code == REFUSE_PROTOCOL && turns_drop_parcel(&uplink->turns);
	last = bad_parcel ||
	       (roster->failures + 1 == roster->count && collector_list_all_refuse(roster));
	if (last || strcmp(cause, contact->trouble) != 0) {
		const char *plan = roster->count > 1 ? "; trying another" : "; retrying";

		say("cannot deliver to %s: %s%s", contact->name, cause, last ? "" : plan);
		uplink_hint(uplink, error);
		uplink->troubled = true;
	}
	memcpy(contact->trouble, cause, sizeof(cause));
	if (bad_parcel) {
		contact->standing = STANDING_FAILING;
		return SEQUEL_BACK_OFF;
	}
	if (last)
		return SEQUEL_NONE;
	return collector_list_move_on(roster) ? SEQUEL_BACK_OFF : SEQUEL_AT_ONCE;
}

/* One connection, from start to end. */
static enum sequel attempt(struct uplink *uplink, struct sender *sender)
{
	int error = uplink_connect(uplink, sender);
	enum sequel sequel = SEQUEL_AT_ONCE;

	if (!error)
		error = converse(uplink, sender);
	if (error && error != -ECANCELED && carry_on(uplink))
		sequel = handle_trouble(uplink, sender, error);
	/* Or windows that come often would each wait for the same silent collector. */
	else if (sender->state != SENDER_STREAMING && clock_steady_ns() >= uplink->feed->yield_ns)
		collector_list_move_on(&uplink->roster);
	/* Closing on a collector that is still writing would keep it from reading our alert. */
	if (uplink->tls && (!error || error == -EKEYREJECTED || turns_done(&uplink->turns)))
		uplink_take_leave(uplink);
	uplink_hang_up(uplink, sender);
	return sequel;
}

static enum status deliver_to_collector(struct sink *sink, struct feed *feed)
{
	struct uplink *uplink = sink->state;
	bool retry = true;

	uplink->feed = feed;
	uplink->carry_on = carry_on;
	uplink->give_up_ns = CLOCK_NEVER;
	uplink->roster.failures = 0;
	turns_init(&uplink->turns, feed);
	while (retry && carry_on(uplink)) {
		enum sequel sequel;

		turns_begin(&uplink->turns);
		sequel = attempt(uplink, uplink->turns.sender);
		turns_end(&uplink->turns);
		retry = sequel != SEQUEL_NONE;
		if (sequel != SEQUEL_BACK_OFF)
			continue;
		if (feed->yield_ns != CLOCK_NEVER)
			break;
		uplink_back_off(uplink, uplink->turns.sender, 0);
	}
	if (feed->spool)
		spool_settle(feed->spool);
	if (feed->abandoned || (feed_exhausted(feed) && (retry || !feed->windows)) ||
	    (retry && feed->yield_ns != CLOCK_NEVER))
		return STATUS_OK;
	if (retry && uplink->awaits_entropy)
		say("gave up on %s, as no entropy came in %s (--linger)", sink->name,
		    duration_text(uplink->linger_ns).text);
	else if (retry)
		say("gave up on %s, which acknowledged nothing for %s (--linger)", sink->name,
		    duration_text(uplink->linger_ns).text);
	return STATUS_FAILED;
}

static void close_uplink(struct sink *sink)
{
	struct uplink *uplink = sink->state;

	collector_list_close(&uplink->roster);
	helper_close(&uplink->entropy_helper);
	tls_credentials_free(uplink->credentials);
}

static size_t pem_bytes(const char *path)
{
	struct file_status status;

	return path && !path_status(path, &status) ? (size_t)status.bytes : 0;
}

static size_t arena_bytes(const struct link_settings *settings)
{
	return tls_arena_bytes(pem_bytes(settings->credentials.ca) +
			       pem_bytes(settings->credentials.cert));
}

const struct sink_ops tls_sink = {
	.prefix = ROSTER_PREFIX,
	.takes_several = true,
	.is_collector = true,
	.state_bytes = sizeof(struct uplink),
	.extra_bytes = arena_bytes,
	.open = open_uplink,
	.start = start_uplink,
	.deliver = deliver_to_collector,
	.stand_by = standby_keep,
	.close = close_uplink,
};
