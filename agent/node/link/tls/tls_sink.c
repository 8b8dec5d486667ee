// SPDX-License-Identifier: MIT
/* Carries the sender's bytes to a collector, and connects again whenever it has to. */
#include <errno.h>

#include "agent/node/link/tls/agent_keys.h"
#include "agent/node/link/tls/client.h"
#include "agent/node/link/tls/standby.h"
#include "platform/base/random.h"
#include "platform/fs/file.h"
#include "platform/process/machine.h"
#include "platform/tls/sha256.h"

#define DEFAULT_LINGER_NS (30 * NS_PER_S)
#define DIGEST_PREFIX	  "auxtap:"

/* When to connect again, after a connection has ended. */
enum next_attempt {
	NEXT_AT_ONCE,
	NEXT_BACK_OFF,
	NEXT_NONE, /* Every collector refuses for good. */
};

static void block_on_entropy(int channel, const void *unused)
{
	(void)channel;
	(void)unused;
	random_await();
}

/* systemd asks that the machine id stay off the network, so only a digest of it is sent. */
static void name_machine(struct wire_machine *machine)
{
	char text[sizeof(DIGEST_PREFIX) - 1 + MACHINE_ID_SIZE] = DIGEST_PREFIX;
	uint8_t digest[SHA256_BYTES];
	struct identity identity;

	if (!machine_id(text + sizeof(DIGEST_PREFIX) - 1)) {
		sha256((struct span){ (const uint8_t *)text, sizeof(text) - 1 }, digest);
		machine->id = __builtin_bswap64(load_le64(digest));
	}
	machine_names(&identity);
	text_copy(machine->host, sizeof(machine->host), identity.host);
	path_read_text(BOOT_ID_PATH, machine->boot, sizeof(machine->boot));
}

static enum status open_client(struct sink *sink, const struct link_settings *settings)
{
	struct client *client = sink->state;
	enum status status;

	sink->confinement.needs = NEED_NETWORK;
	client->linger_ns = settings->linger_ns ? settings->linger_ns : DEFAULT_LINGER_NS;
	client->pace.rate = settings->bandwidth;
	client->stored = settings->stored;
	client->takes_fire = settings->takes_fire;
	/* A stored capture is often sent from a desk, which is not the agent's machine. */
	if (!settings->stored)
		name_machine(&client->machine);
	/* The helper processes are forked before the key is loaded, so that they never hold it. */
	status = collector_list_open(&client->collectors, settings);
	/*
	 * The link never blocks on the kernel's random pool, but the pool fills far sooner while
	 * some process does.
	 */
	if (!status && !sink->dry_run && !random_is_ready())
		helper_process_fork(&client->entropy_helper, &settings->user, block_on_entropy,
				    NULL);
	return status ? status : agent_keys_open(&settings->credentials);
}

static enum status prepare_client(struct sink *sink)
{
	(void)sink;
	agent_keys_check_access();
	return STATUS_OK;
}

static void note_progress(struct client *client)
{
	struct collector_entry *collector = client->collectors.current;

	client->give_up_ns = CLOCK_NEVER;
	sink_io_made_room(client->io);
	if (client->reported_failure)
		say("%s is taking the capture", collector->name);
	client->reported_failure = false;
	client->collectors.failures = 0;
	collector->health = HEALTH_GOOD;
	collector->reported_cause[0] = '\0';
}

static enum status start_client(struct sink *sink, const struct delivery *delivery)
{
	struct client *client = sink->state;

	client->own_run = delivery->run;
	client->recorder = sink->windows ? MAX(delivery->run, 1) : 0;
	client->fd = -1;
	return STATUS_OK;
}

/*
 * Tells the capture thread of any freed room, and updates the time at which to give up. Returns
 * whether the delivery should go on.
 */
static bool should_continue(struct client *client)
{
	struct sink_io *io = client->io;
	uint64_t now_ns = clock_steady_ns();

	if (scheduler_advanced(&client->scheduler))
		note_progress(client);
	if (client->give_up_ns == CLOCK_NEVER &&
	    (handover_is_awaited(&io->handover) ||
	     (client->stored && scheduler_live_backlog(&client->scheduler)))) {
		client->give_up_ns = now_ns + client->linger_ns;
		client->grace_bytes =
			client->scheduler.sender->delivery.description.bytes + 2 * FRAME_MAX_BYTES;
	}
	client->give_up_ns = MIN(client->give_up_ns, io->deadline_ns);
	if (io->between_windows && handover_has_window(&io->handover))
		return false;
	return !sink_io_must_stop(io) && !scheduler_is_done(&client->scheduler) &&
	       now_ns < client->give_up_ns;
}

/* Returns 0 if the connection should make way for another, or else the error that ended it. */
static int exchange_frames(struct client *client, struct sender *sender)
{
	for (;;) {
		int result = client_exchange(client, sender);

		if (!client_is_connected(result))
			return result;
		if (!should_continue(client))
			return -ECANCELED;
		if (sender->jumped || scheduler_should_switch(&client->scheduler) ||
		    tls_key_is_spent(client->tls))
			return 0;
		client_wait(client, sender, result, tls_events(client->tls));
	}
}

/* Says what went wrong unless it has been said, and picks the collector to try next. */
static enum next_attempt handle_error(struct client *client, const struct sender *sender, int error)
{
	uint16_t code = sender_was_refused(sender, error) ? sender->refusal.code : REFUSE_NONE;
	struct collector_list *collectors = &client->collectors;
	struct collector_entry *collector = collectors->current;
	char cause[CAUSE_TEXT_SIZE];
	/* A certificate that has worked is often revoked, or expires, before the next one comes. */
	bool awaits_renewal = error == -EKEYREJECTED && client->was_accepted;
	bool bad_file, last;

	if (code == REFUSE_HOLE_FILLED)
		return NEXT_BACK_OFF;
	client_classify_error(client, sender, error, cause);
	if (client_has_newer_keys(error))
		return NEXT_AT_ONCE;
	/* A damaged file in the spool is no reason to end the recording. */
	bad_file = code == REFUSE_PROTOCOL && scheduler_skip_file(&client->scheduler);
	last = bad_file || (!awaits_renewal && collectors->failures + 1 == collectors->count &&
			    collector_list_all_refuse(collectors));
	if (last || strcmp(cause, collector->reported_cause) != 0) {
		const char *plan = collectors->count > 1 ? "; trying another" : "; retrying";

		say("cannot deliver to %s: %s%s", collector->name, cause, last ? "" : plan);
		client_hint(client, error);
		client->reported_failure = true;
	}
	memcpy(collector->reported_cause, cause, sizeof(cause));
	if (bad_file) {
		collector->health = HEALTH_FAILING;
		return NEXT_BACK_OFF;
	}
	if (last)
		return NEXT_NONE;
	return collector_list_move_on(collectors) ? NEXT_BACK_OFF : NEXT_AT_ONCE;
}

/* One connection, from start to end. */
static enum next_attempt attempt(struct client *client, struct sender *sender)
{
	int error = client_connect(client, sender);
	enum next_attempt next = NEXT_AT_ONCE;

	if (!error)
		error = exchange_frames(client, sender);
	if (error && error != -ECANCELED && should_continue(client))
		next = handle_error(client, sender, error);
	/*
	 * The window's time ran out before the collector answered. The next one is tried, or each
	 * later window would wait for the same silent collector.
	 */
	else if (sender->state != SENDER_STREAMING && clock_steady_ns() >= client->io->deadline_ns)
		collector_list_move_on(&client->collectors);
	/* A collector that is still writing when we close would never read our TLS alert. */
	if (client->tls &&
	    (!error || error == -EKEYREJECTED || scheduler_is_done(&client->scheduler)))
		client_shut_down(client);
	client_disconnect(client, sender);
	return next;
}

static enum status deliver_to_collector(struct sink *sink, struct sink_io *io)
{
	struct client *client = sink->state;
	bool retry = true;

	client->io = io;
	client->should_continue = should_continue;
	client->give_up_ns = CLOCK_NEVER;
	client->collectors.failures = 0;
	scheduler_init(&client->scheduler, io);
	while (retry && should_continue(client)) {
		enum next_attempt next;

		scheduler_begin(&client->scheduler);
		next = attempt(client, client->scheduler.sender);
		scheduler_end(&client->scheduler);
		retry = next != NEXT_NONE;
		if (next != NEXT_BACK_OFF)
			continue;
		if (io->deadline_ns != CLOCK_NEVER)
			break;
		client_back_off(client, client->scheduler.sender, 0);
	}
	if (io->spool)
		spool_release_file(io->spool);
	if (sink_io_must_stop(io) || (sink_io_is_drained(io) && (retry || !io->windows)) ||
	    (retry && io->deadline_ns != CLOCK_NEVER))
		return STATUS_OK;
	if (retry && client->awaits_entropy)
		say("gave up on %s, as no entropy came in %s (--linger)", sink->name,
		    duration_text(client->linger_ns).text);
	else if (retry)
		say("gave up on %s, which acknowledged nothing for %s (--linger)", sink->name,
		    duration_text(client->linger_ns).text);
	return STATUS_FAILED;
}

static void close_client(struct sink *sink)
{
	struct client *client = sink->state;

	collector_list_close(&client->collectors);
	helper_process_close(&client->entropy_helper);
}

static size_t keys_bytes(const struct link_settings *settings)
{
	return agent_keys_bytes(&settings->credentials);
}

const struct sink_row tls_sink = {
	.prefix = TLS_SCHEME,
	.usage = TLS_SCHEME "HOST:PORT",
	.options = SINK_TAKES_NETWORK,
	.takes_several = true,
	.state_bytes = sizeof(struct client),
	.extra_bytes = keys_bytes,
	.open = open_client,
	.start = start_client,
	.prepare = prepare_client,
	.deliver = deliver_to_collector,
	.stand_by = standby_run,
	.close = close_client,
};
