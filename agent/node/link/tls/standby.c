// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/standby.h"

#include <errno.h>

#include "agent/node/link/tls/client.h"

/* A refusal lasts until someone mends it, and each handshake costs a BMC much CPU time. */
#define REFUSED_PAUSE_NS (60 * NS_PER_S)

static bool still_wanted(struct client *client)
{
	const struct sink_io *io = client->io;
	uint64_t now_ns = clock_steady_ns();

	if (handover_has_window(&io->handover) || sink_io_must_stop(io))
		return false;
	if (!handover_is_finished(&io->handover))
		return true;
	client->give_up_ns = MIN(client->give_up_ns, client_shutdown_deadline(client));
	return io->handover.disarmed && client->announced &&
	       client->collectors.current->health == HEALTH_GOOD && now_ns < client->give_up_ns;
}

static void note_welcome(struct collector_entry *collector)
{
	if (collector->reported_health)
		say("in contact with %s", collector->name);
	collector->health = collector->reported_health = HEALTH_GOOD;
}

/* Returns 0 once DISARMED has been sent, or else the error that ended the connection. */
static int stay_connected(struct client *client, struct sender *sender)
{
	client->announced = true;
	for (;;) {
		int result = client_exchange(client, sender);
		bool idle = !result && sender->state == SENDER_STREAMING;

		if (!client_is_connected(result))
			return result;
		if (idle && sender->disarmed)
			return 0;
		if (idle)
			note_welcome(client->collectors.current);
		if (!still_wanted(client))
			return -ECANCELED;
		/*
		 * An idle connection does not wake for the collector's heartbeats. It reads them
		 * when its own is due, which halves the wake-ups.
		 */
		if (idle && client->give_up_ns != CLOCK_NEVER)
			sender_disarm(sender);
		else
			client_wait(client, sender, result,
				    idle ? POLLRDHUP : tls_events(client->tls));
	}
}

static void report_error(struct client *client, const struct sender *sender, int error)
{
	struct collector_entry *collector = client->collectors.current;
	char cause[CAUSE_TEXT_SIZE];

	client_classify_error(client, sender, error, cause);
	if (collector->health <= collector->reported_health)
		return;
	collector->reported_health = collector->health;
	say("no contact with %s: %s; recording goes on", collector->name, cause);
	client_hint(client, error);
}

void standby_run(struct sink *sink, struct sink_io *io)
{
	struct client *client = sink->state;
	struct sender *sender = &client->scheduler.live;

	client->io = io;
	client->should_continue = still_wanted;
	client->give_up_ns = CLOCK_NEVER;
	client->grace_bytes = 0;
	sender_init(sender, &(struct delivery){ .ring = &io->empty_ring });
	sender->standby = true;
	while (still_wanted(client)) {
		int error = client_connect(client, sender);

		if (!error)
			error = stay_connected(client, sender);
		if (error && error != -ECANCELED)
			report_error(client, sender, error);
		if (client->tls && error == -EKEYREJECTED)
			client_shut_down(client);
		else if (client->tls)
			tls_end(client->tls);
		client_disconnect(client, sender);
		if (!error || error == -ECANCELED || handover_is_finished(&io->handover))
			break;
		if (collector_list_move_on(&client->collectors))
			client_back_off(client, sender,
					collector_list_all_refuse(&client->collectors)
						? REFUSED_PAUSE_NS
						: 0);
	}
}
