// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/client.h"

#include <errno.h>
#include <stdio.h>

#include "agent/base/entropy.h"
#include "agent/node/link/tls/agent_keys.h"
#include "platform/base/random.h"
#include "platform/fs/file.h"

#define CONNECT_NS	(5 * NS_PER_S)
#define ENTROPY_POLL_NS (100 * NS_PER_MS)
#define KEYS_POLL_NS	NS_PER_S
/* After this many TLS records the acknowledgements are read, since they free the ring. */
#define RECORDS_PER_BATCH     8
#define RECORD_OVERHEAD_BYTES 22

/* Returns 0 once fd is ready, -ETIMEDOUT after limit_ns from since_ns, or -ECANCELED. */
static int await(struct client *client, int fd, short events, uint64_t since_ns, uint64_t limit_ns)
{
	while (client->should_continue(client)) {
		/* Silent collectors must not use up --linger before the others have been tried. */
		if (client->give_up_ns != CLOCK_NEVER && client->collectors.count > 1)
			limit_ns = MIN(limit_ns, client->linger_ns / client->collectors.count);
		if (clock_steady_ns() >= since_ns + limit_ns)
			return -ETIMEDOUT;
		if (sink_io_wait(client->io, fd, events,
				 MIN(since_ns + limit_ns, client->give_up_ns)))
			return 0;
	}
	return -ECANCELED;
}

/* If the answer comes too late for this attempt, the next attempt uses it. */
static int look_up(struct client *client)
{
	struct resolver *resolver = &client->collectors.current->resolver;
	int fd = resolver_ask(resolver);
	int error = fd < 0 ? 0 : await(client, fd, POLLIN, clock_steady_ns(), CONNECT_NS);

	if (fd >= 0 && !error)
		resolver_take_answer(resolver);
	return error;
}

/* Tries each address once, starting with the one that last answered. */
static int connect_socket(struct client *client)
{
	struct collector_entry *collector = client->collectors.current;
	const struct lookup *found = &collector->resolver.found;
	int error = !found->count || collector->health ? look_up(client) : 0;

	error = error ? error : -ENOENT;
	for (size_t tried = 0; tried < found->count && error != -ECANCELED; tried++) {
		collector->address_index %= found->count;
		client->fd = socket_connect(&found->addresses[collector->address_index]);
		error = client->fd < 0
				? client->fd
				: await(client, client->fd, POLLOUT, clock_steady_ns(), CONNECT_NS);
		if (!error)
			error = socket_connect_result(client->fd);
		if (!error)
			break;
		file_close(&client->fd);
		collector->address_index++;
	}
	return error;
}

static int run_handshake(struct client *client)
{
	const struct tls_credentials *credentials =
		agent_keys_refresh(collector_list_all_refuse(&client->collectors));
	uint64_t began_ns = clock_steady_ns();
	int error;

	client->tls = tls_open(credentials, client->fd, client->collectors.current->server_name);
	if (!client->tls)
		return -ENOMEM;
	while ((error = tls_handshake(client->tls)) == -EAGAIN) {
		error = await(client, client->fd, tls_events(client->tls), began_ns,
			      WIRE_SILENCE_NS);
		if (error)
			break;
	}
	return error;
}

/*
 * Waits for the kernel's random pool. The handshake would block on it, and meanwhile ignore
 * --linger, signals and the time at which a window must be spooled.
 */
static int await_entropy(struct client *client)
{
	while (!random_is_ready()) {
		if (!client->awaits_entropy)
			entropy_announce_wait("TLS");
		client->awaits_entropy = true;
		if (await(client, -1, 0, clock_steady_ns(), ENTROPY_POLL_NS) == -ECANCELED)
			return -ECANCELED;
	}
	if (client->awaits_entropy)
		say("the kernel's random pool is ready");
	client->awaits_entropy = false;
	return 0;
}

int client_connect(struct client *client, struct sender *sender)
{
	int error = await_entropy(client);

	if (!error)
		error = connect_socket(client);
	if (!error)
		error = run_handshake(client);
	sender->recorder = client->recorder;
	sender->is_own_capture = !client->stored && sender->delivery.run == client->own_run;
	sender->machine = client->machine;
	if (!error)
		sender_connected(sender, clock_steady_ns(), clock_wall_ns());
	return error;
}

static int take_replies(struct client *client, struct sender *sender)
{
	uint8_t replies[FRAME_BOUND(0)];
	int error = 0;

	while (!error && !sink_io_must_stop(client->io)) {
		ssize_t got = tls_read(client->tls, replies, sizeof(replies));

		if (got < 0)
			return got == -EAGAIN ? 0 : (int)got;
		error = sender_input(sender, (struct span){ replies, (size_t)got },
				     clock_steady_ns());
		client->was_accepted |= sender->state == SENDER_STREAMING;
	}
	return error;
}

/*
 * Charges bytes to --bandwidth. At a low rate one frame may take longer than --linger, through no
 * fault of the collector, so that time is added to the limit.
 */
static void spend(struct client *client, size_t bytes, uint64_t now_ns)
{
	uint64_t cost_ns = pace_spend(&client->pace, bytes + RECORD_OVERHEAD_BYTES, now_ns);

	if (client->give_up_ns == CLOCK_NEVER || client->grace_bytes < bytes)
		return;
	client->grace_bytes -= bytes;
	client->give_up_ns += cost_ns;
}

static int send_some(struct client *client, struct sender *sender)
{
	uint64_t now_ns = clock_steady_ns();
	int error;

	for (int records = 0; records < RECORDS_PER_BATCH && now_ns >= client->pace.due_ns;
	     records++) {
		struct span output = sender_output(sender, now_ns);
		ssize_t put;

		output.bytes = pace_step(&client->pace, output.bytes);
		put = tls_write(client->tls, output);
		if (put <= 0)
			return (int)put;
		sender_sent(sender, (size_t)put, now_ns);
		spend(client, (size_t)put, now_ns);
	}
	error = tls_flush(client->tls);
	return error ? error : -EINPROGRESS;
}

int client_exchange(struct client *client, struct sender *sender)
{
	int error = take_replies(client, sender);

	if (error)
		return error;
	if (sender->clock_due)
		sender_tell_time(sender, clock_wall_ns());
	return clock_steady_ns() < sender_silence_deadline(sender) ? send_some(client, sender)
								   : -ETIMEDOUT;
}

bool client_is_connected(int result)
{
	return !result || result == -EAGAIN || result == -EINPROGRESS;
}

void client_wait(struct client *client, const struct sender *sender, int result, short events)
{
	uint64_t deadline_ns = MIN(sender_silence_deadline(sender), client->give_up_ns);

	if (result != -EAGAIN)
		deadline_ns = MIN(deadline_ns,
				  result ? client->pace.due_ns : sender_heartbeat_deadline(sender));
	sink_io_wait(client->io, client->fd, events, deadline_ns);
}

uint64_t client_shutdown_deadline(const struct client *client)
{
	return clock_steady_ns() + MIN(client->linger_ns, WIRE_SILENCE_NS);
}

/*
 * The collector closes its side only after it has sealed the segment. Waiting for that lets
 * whatever runs after this agent find the files under their final names.
 */
void client_shut_down(struct client *client)
{
	struct sink_io *io = client->io;
	uint64_t deadline_ns = MIN(client_shutdown_deadline(client), io->deadline_ns);
	bool standby = client->scheduler.live.standby;

	tls_end(client->tls);
	socket_end_writing(client->fd);
	while (socket_drain(client->fd) && !sink_io_must_stop(io) &&
	       !(io->between_windows && handover_has_window(&io->handover)) &&
	       (!standby || client->should_continue(client)) && clock_steady_ns() < deadline_ns)
		sink_io_wait(io, client->fd, POLLIN, deadline_ns);
}

void client_disconnect(struct client *client, struct sender *sender)
{
	tls_free(client->tls);
	client->tls = NULL;
	file_close(&client->fd);
	sender_disconnected(sender);
}

void client_classify_error(struct client *client, const struct sender *sender, int error,
			   char cause[CAUSE_TEXT_SIZE])
{
	struct collector_entry *collector = client->collectors.current;
	bool refused = sender_was_refused(sender, error);
	bool retry = refused ? sender->refusal.retry : error != -EKEYREJECTED;
	const char *failure = client->tls ? tls_failure(client->tls) : "";

	collector->health = retry ? HEALTH_FAILING : HEALTH_REFUSING;
	if (!collector->resolver.found.count)
		failure = collector->resolver.found.failure;
	if (refused)
		snprintf(cause, CAUSE_TEXT_SIZE, "it says: %s", sender->refusal.text);
	else
		snprintf(cause, CAUSE_TEXT_SIZE, "%s", failure[0] ? failure : error_text(error));
}

void client_hint(const struct client *client, int error)
{
	if (!client->collectors.current->resolver.found.count) {
		hint("auxtap asks only /etc/hosts and DNS, so a .local name (mDNS) is not found; "
		     "give an address, with --server-name");
		hint("it asks the name servers of /etc/resolv.conf all at once and takes the first "
		     "answer, so if they disagree, list only those that know the name");
	}
	if (error != -EKEYREJECTED)
		return;
	if (tls_certificate_outdated(client->tls))
		hint("auxtap keygen --renew NAME makes the next certificate; an agent that runs "
		     "reads it by itself, and a collector on SIGHUP");
	else
		hint("both sides need the same --ca; the agent needs a --cert from keygen --agent, "
		     "and the collector one from keygen --collector %s",
		     client->collectors.current->server_name);
}

bool client_has_newer_keys(int error)
{
	return error == -EKEYREJECTED && agent_keys_changed();
}

void client_back_off(struct client *client, struct sender *sender, uint64_t pause_ns)
{
	uint32_t jitter;

	for (; pause_ns >= KEYS_POLL_NS && !agent_keys_changed(); pause_ns -= KEYS_POLL_NS)
		if (await(client, -1, 0, clock_steady_ns(), KEYS_POLL_NS) == -ECANCELED)
			return;
	random_fill(&jitter, sizeof(jitter));
	await(client, -1, 0, clock_steady_ns(), sender_back_off(sender, jitter));
}
