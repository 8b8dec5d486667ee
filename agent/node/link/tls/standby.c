// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/standby.h"

#include <errno.h>

#include "agent/node/link/tls/uplink.h"

/* Only a person cures a refusal, and a handshake is dear to a BMC. */
#define REFUSED_PAUSE_NS (60 * NS_PER_S)

static bool still_wanted(struct uplink *uplink)
{
	const struct feed *feed = uplink->feed;
	uint64_t now_ns = clock_steady_ns();

	if (feed->busy || feed->abandoned)
		return false;
	if (!feed->closing)
		return true;
	uplink->give_up_ns = MIN(uplink->give_up_ns, uplink_parting_deadline(uplink));
	return feed->disarmed && uplink->announced &&
	       uplink->roster.current->standing == STANDING_GOOD && now_ns < uplink->give_up_ns;
}

static void note_welcome(struct contact *contact)
{
	if (contact->standby_told)
		say("in contact with %s", contact->name);
	contact->standing = contact->standby_told = STANDING_GOOD;
}

/* Returns 0 once DISARMED is out. */
static int keep_contact(struct uplink *uplink, struct sender *sender)
{
	uplink->announced = true;
	for (;;) {
		int result = uplink_exchange(uplink, sender);
		bool idle = !result && sender->state == SENDER_STREAMING;

		if (!uplink_survives(result))
			return result;
		if (idle && sender->disarmed)
			return 0;
		if (idle)
			note_welcome(uplink->roster.current);
		if (!still_wanted(uplink))
			return -ECANCELED;
		/* The collector's heartbeats are read when ours is due, which halves the wake-ups.
		 */
		if (idle && uplink->give_up_ns != CLOCK_NEVER)
			sender_disarm(sender);
		else
			uplink_rest(uplink, sender, result,
				    idle ? POLLRDHUP : tls_events(uplink->tls));
	}
}

static void report_trouble(struct uplink *uplink, const struct sender *sender, int error)
{
	struct contact *contact = uplink->roster.current;
	char cause[ROSTER_CAUSE_SIZE];

	uplink_judge(uplink, sender, error, cause);
	if (contact->standing <= contact->standby_told)
		return;
	contact->standby_told = contact->standing;
	say("no contact with %s: %s; recording goes on", contact->name, cause);
	uplink_hint(uplink, error);
}

void standby_keep(struct sink *sink, struct feed *feed)
{
	struct uplink *uplink = sink->state;
	struct sender *sender = &uplink->turns.own;

	uplink->feed = feed;
	uplink->carry_on = still_wanted;
	uplink->give_up_ns = CLOCK_NEVER;
	uplink->grace_bytes = 0;
	sender_init(sender, &(struct delivery){ .ring = &feed->nothing });
	sender->standby = true;
	while (still_wanted(uplink)) {
		int error = uplink_connect(uplink, sender);

		if (!error)
			error = keep_contact(uplink, sender);
		if (error && error != -ECANCELED)
			report_trouble(uplink, sender, error);
		if (uplink->tls && error == -EKEYREJECTED)
			uplink_take_leave(uplink);
		else if (uplink->tls)
			tls_end(uplink->tls);
		uplink_hang_up(uplink, sender);
		if (!error || error == -ECANCELED || feed->closing)
			break;
		if (collector_list_move_on(&uplink->roster))
			uplink_back_off(
				uplink, sender,
				collector_list_all_refuse(&uplink->roster) ? REFUSED_PAUSE_NS : 0);
	}
}
