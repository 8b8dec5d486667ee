// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/standby.h"

#include <errno.h>

#include "agent/node/link/tls/client.h"

/* A refusal lasts until someone mends it, and each handshake costs a BMC much CPU time. */
#define REFUSED_PAUSE_NS (60 * NS_PER_S)
/* A collector may ask to fire this many times at once, and then once in each interval. */
#define FIRE_BURST	 10
#define FIRE_INTERVAL_NS (10 * NS_PER_S)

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

static bool rate_allows_fire(struct client *client)
{
	uint64_t now_ns = clock_steady_ns();
	uint64_t debt_ns = MAX(client->fire_debt_ns, now_ns) + FIRE_INTERVAL_NS;

	if (debt_ns > now_ns + FIRE_BURST * FIRE_INTERVAL_NS)
		return false;
	client->fire_debt_ns = debt_ns;
	return true;
}

/*
 * Passes a request to fire to the capture thread, and its answer back. Returns whether there is a
 * new answer to send. One for a connection that has since been lost is dropped.
 */
static bool relay_fire(struct client *client, struct sender *sender)
{
	struct handover *handover = &client->io->handover;
	const struct remote_request *answered = handover_take_answer(handover);
	struct fire_request *fire = &sender->fire;

	if (fire->state == FIRE_PASSED && answered) {
		sender_answer(sender, answered->fired ? ANSWER_FIRED : ANSWER_BUSY,
			      answered->fired ? &answered->id : NULL);
		return true;
	}
	if (fire->state != FIRE_CAME)
		return false;
	if (!rate_allows_fire(client)) {
		sender_answer(sender, ANSWER_TOO_OFTEN, NULL);
	} else if (handover_has_window(handover) || handover_is_awaited(handover) ||
		   !handover_ask_to_fire(handover, fire->reason)) {
		sender_answer(sender, ANSWER_BUSY, NULL);
	} else {
		fire->state = FIRE_PASSED;
		wakeup_send(client->io->capture_wakeup);
	}
	return fire->state == FIRE_ANSWERED;
}

/* Whether an answer is about to go out, from the capture thread or once --bandwidth lets it. */
static bool owes_answer(const struct client *client, const struct sender *sender, int result)
{
	if (sender->fire.state == FIRE_PASSED)
		return !handover_is_awaited(&client->io->handover);
	return sender->fire.state == FIRE_ANSWERED && result == -EINPROGRESS;
}

/* Returns 0 once DISARMED has been sent, or else the error that ended the connection. */
static int stay_connected(struct client *client, struct sender *sender)
{
	client->announced = true;
	for (;;) {
		int result = client_exchange(client, sender);
		bool idle = !result && sender->state == SENDER_STREAMING;
		bool wanted;

		if (!client_is_connected(result))
			return result;
		if (idle && sender->disarmed)
			return 0;
		if (idle)
			note_welcome(client->collectors.current);
		/* In this order, since the capture thread answers before it offers that window. */
		wanted = still_wanted(client);
		if (relay_fire(client, sender))
			continue;
		if (!wanted && !owes_answer(client, sender, result))
			return -ECANCELED;
		/*
		 * Unless it must hear a FIRE, an idle connection does not wake for the collector's
		 * heartbeats. It reads them when its own is due, which halves the wake-ups.
		 */
		if (idle && client->give_up_ns != CLOCK_NEVER)
			sender_disarm(sender);
		else
			client_wait(client, sender, result,
				    idle && !sender->takes_fire ? POLLRDHUP
								: tls_events(client->tls));
	}
}

static void report_error(struct client *client, const struct sender *sender, int error)
{
	struct collector_entry *collector = client->collectors.current;
	char cause[CAUSE_TEXT_SIZE];

	client_classify_error(client, sender, error, cause);
	if (collector->health <= collector->reported_health || client_has_newer_keys(error))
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
	sender->takes_fire = client->takes_fire;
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
