// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/uplink.h"

#include <errno.h>
#include <stdio.h>

#include "agent/base/entropy.h"
#include "platform/base/random.h"
#include "platform/fs/file.h"

#define CONNECT_NS	(5 * NS_PER_S)
#define ENTROPY_POLL_NS (100 * NS_PER_MS)
/* Between two looks at the acknowledgements, which are what frees the ring. */
#define RECORDS_PER_TURN      8
#define RECORD_OVERHEAD_BYTES 22

/* Returns 0 once fd is ready, -ETIMEDOUT after limit_ns from since_ns, or -ECANCELED. */
static int await(struct uplink *uplink, int fd, short events, uint64_t since_ns, uint64_t limit_ns)
{
	while (uplink->carry_on(uplink)) {
		/* Silent collectors must not use up --linger before the others have been tried. */
		if (uplink->give_up_ns != CLOCK_NEVER && uplink->roster.count > 1)
			limit_ns = MIN(limit_ns, uplink->linger_ns / uplink->roster.count);
		if (clock_steady_ns() >= since_ns + limit_ns)
			return -ETIMEDOUT;
		if (feed_wait(uplink->feed, fd, events,
			      MIN(since_ns + limit_ns, uplink->give_up_ns)))
			return 0;
	}
	return -ECANCELED;
}

/* An answer that comes late serves the next attempt. */
static int look_up(struct uplink *uplink)
{
	struct resolver *resolver = &uplink->roster.current->resolver;
	int fd = resolver_ask(resolver);
	int error = fd < 0 ? 0 : await(uplink, fd, POLLIN, clock_steady_ns(), CONNECT_NS);

	if (fd >= 0 && !error)
		resolver_take_answer(resolver);
	return error;
}

/* Tries each address once, starting with the one that last answered. */
static int dial(struct uplink *uplink)
{
	struct contact *contact = uplink->roster.current;
	const struct lookup *found = &contact->resolver.found;
	int error = !found->count || contact->standing ? look_up(uplink) : 0;

	error = error ? error : -ENOENT;
	for (size_t tried = 0; tried < found->count && error != -ECANCELED; tried++) {
		contact->address_index %= found->count;
		uplink->fd = socket_connect(&found->addresses[contact->address_index]);
		error = uplink->fd < 0
				? uplink->fd
				: await(uplink, uplink->fd, POLLOUT, clock_steady_ns(), CONNECT_NS);
		if (!error)
			error = socket_connect_result(uplink->fd);
		if (!error)
			break;
		file_close(&uplink->fd);
		contact->address_index++;
	}
	return error;
}

static int shake_hands(struct uplink *uplink)
{
	uint64_t began_ns = clock_steady_ns();
	int error;

	uplink->tls =
		tls_open(uplink->credentials, uplink->fd, uplink->roster.current->server_name);
	if (!uplink->tls)
		return -ENOMEM;
	while ((error = tls_handshake(uplink->tls)) == -EAGAIN) {
		error = await(uplink, uplink->fd, tls_events(uplink->tls), began_ns,
			      WIRE_SILENCE_NS);
		if (error)
			break;
	}
	return error;
}

/* The handshake would block for it, deaf to --linger, to signals and to the spool's turn. */
static int await_entropy(struct uplink *uplink)
{
	while (!random_is_ready()) {
		if (!uplink->awaits_entropy)
			entropy_announce_wait("TLS");
		uplink->awaits_entropy = true;
		if (await(uplink, -1, 0, clock_steady_ns(), ENTROPY_POLL_NS) == -ECANCELED)
			return -ECANCELED;
	}
	if (uplink->awaits_entropy)
		say("the kernel's random pool is ready");
	uplink->awaits_entropy = false;
	return 0;
}

int uplink_connect(struct uplink *uplink, struct sender *sender)
{
	int error = await_entropy(uplink);

	if (!error)
		error = dial(uplink);
	if (!error)
		error = shake_hands(uplink);
	if (!error)
		sender_connected(sender, clock_steady_ns(), clock_wall_ns());
	return error;
}

static int take_replies(struct uplink *uplink, struct sender *sender)
{
	uint8_t replies[FRAME_BOUND(0)];
	int error = 0;

	while (!error && !uplink->feed->abandoned) {
		ssize_t got = tls_read(uplink->tls, replies, sizeof(replies));

		if (got < 0)
			return got == -EAGAIN ? 0 : (int)got;
		error = sender_input(sender, (struct span){ replies, (size_t)got },
				     clock_steady_ns());
	}
	return error;
}

/* Under --bandwidth one frame may take longer than --linger, through no fault of the collector. */
static void spend(struct uplink *uplink, size_t bytes, uint64_t now_ns)
{
	uint64_t cost_ns = pace_spend(&uplink->pace, bytes + RECORD_OVERHEAD_BYTES, now_ns);

	if (uplink->give_up_ns == CLOCK_NEVER || uplink->grace_bytes < bytes)
		return;
	uplink->grace_bytes -= bytes;
	uplink->give_up_ns += cost_ns;
}

static int send_some(struct uplink *uplink, struct sender *sender)
{
	uint64_t now_ns = clock_steady_ns();
	int error;

	for (int records = 0; records < RECORDS_PER_TURN && now_ns >= uplink->pace.due_ns;
	     records++) {
		struct span output = sender_output(sender, now_ns);
		ssize_t put;

		output.bytes = pace_step(&uplink->pace, output.bytes);
		put = tls_write(uplink->tls, output);
		if (put <= 0)
			return (int)put;
		sender_sent(sender, (size_t)put, now_ns);
		spend(uplink, (size_t)put, now_ns);
	}
	error = tls_flush(uplink->tls);
	return error ? error : -EINPROGRESS;
}

int uplink_exchange(struct uplink *uplink, struct sender *sender)
{
	int error = take_replies(uplink, sender);

	if (error)
		return error;
	return clock_steady_ns() < sender_silence_deadline(sender) ? send_some(uplink, sender)
								   : -ETIMEDOUT;
}

bool uplink_survives(int result)
{
	return !result || result == -EAGAIN || result == -EINPROGRESS;
}

void uplink_rest(struct uplink *uplink, const struct sender *sender, int result, short events)
{
	uint64_t deadline_ns = MIN(sender_silence_deadline(sender), uplink->give_up_ns);

	if (result != -EAGAIN)
		deadline_ns = MIN(deadline_ns,
				  result ? uplink->pace.due_ns : sender_heartbeat_deadline(sender));
	feed_wait(uplink->feed, uplink->fd, events, deadline_ns);
}

uint64_t uplink_parting_deadline(const struct uplink *uplink)
{
	return clock_steady_ns() + MIN(uplink->linger_ns, WIRE_SILENCE_NS);
}

/* The collector closes once it has sealed, so whatever runs after us finds the final names. */
void uplink_take_leave(struct uplink *uplink)
{
	struct feed *feed = uplink->feed;
	uint64_t deadline_ns = MIN(uplink_parting_deadline(uplink), feed->yield_ns);
	bool standby = uplink->turns.own.standby;

	tls_end(uplink->tls);
	socket_end_writing(uplink->fd);
	while (socket_drain(uplink->fd) && !feed->abandoned &&
	       !(feed->between_windows && feed->busy) && (!standby || uplink->carry_on(uplink)) &&
	       clock_steady_ns() < deadline_ns)
		feed_wait(feed, uplink->fd, POLLIN, deadline_ns);
}

void uplink_hang_up(struct uplink *uplink, struct sender *sender)
{
	tls_free(uplink->tls);
	uplink->tls = NULL;
	file_close(&uplink->fd);
	sender_disconnected(sender);
}

void uplink_judge(struct uplink *uplink, const struct sender *sender, int error,
		  char cause[ROSTER_CAUSE_SIZE])
{
	struct contact *contact = uplink->roster.current;
	bool refused = sender_was_refused(sender, error);
	bool retry = refused ? sender->refusal.retry : error != -EKEYREJECTED;
	const char *failure = uplink->tls ? tls_failure(uplink->tls) : "";

	contact->standing = retry ? STANDING_FAILING : STANDING_REFUSING;
	if (!contact->resolver.found.count)
		failure = contact->resolver.found.failure;
	if (refused)
		snprintf(cause, ROSTER_CAUSE_SIZE, "it says: %s", sender->refusal.text);
	else
		snprintf(cause, ROSTER_CAUSE_SIZE, "%s", failure[0] ? failure : error_text(error));
}

void uplink_hint(const struct uplink *uplink, int error)
{
	if (!uplink->roster.current->resolver.found.count) {
		hint("auxtap asks only /etc/hosts and DNS, so a .local name (mDNS) is not found; "
		     "give an address, with --server-name");
		hint("it asks the name servers of /etc/resolv.conf all at once and takes the first "
		     "answer, so if they disagree, list only those that know the name");
	}
	if (error != -EKEYREJECTED)
		return;
	if (tls_certificate_lapsed(uplink->tls))
		hint("to renew a certificate, remove its file and run keygen again");
	else
		hint("both sides need the same --ca; the agent needs a --cert from keygen --agent, "
		     "and the collector one from keygen --collector %s",
		     uplink->roster.current->server_name);
}

void uplink_back_off(struct uplink *uplink, struct sender *sender, uint64_t least_ns)
{
	uint32_t jitter;

	random_fill(&jitter, sizeof(jitter));
	await(uplink, -1, 0, clock_steady_ns(), least_ns + sender_back_off(sender, jitter));
}
