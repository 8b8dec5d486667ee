// SPDX-License-Identifier: MIT
/* Carries the sender's bytes to a collector, and connects again whenever it has to. */
#include <errno.h>
#include <stdio.h>

#include "agent/link/pace.h"
#include "agent/link/resolver.h"
#include "agent/link/sink.h"
#include "agent/link/turns.h"
#include "platform/file.h"
#include "platform/random.h"
#include "platform/socket.h"

#define PREFIX		  "tls://"
#define DEFAULT_LINGER_NS (30 * NS_PER_S)
#define FAREWELL_NS	  (2 * NS_PER_S)
#define CONNECT_NS	  (5 * NS_PER_S)
/* Between two looks at the acknowledgements, which are what frees the ring. */
#define RECORDS_PER_TURN      8
#define RECORD_OVERHEAD_BYTES 22
#define CAUSE_SIZE	      (WIRE_TEXT_SIZE + 32)

struct uplink {
	const char *name;
	struct endpoint endpoint;
	const char *server_name;
	struct resolver resolver;
	size_t address_index;
	struct pace pace;
	bool stored;
	struct tls_credentials *credentials;
	uint64_t linger_ns;

	struct feed *feed;
	struct turns turns;
	uint64_t give_up_ns;  /* CLOCK_NEVER while the producer goes on. */
	uint64_t grace_bytes; /* May still be paced out without counting against --linger. */
	int fd;
	struct tls *tls;
	char trouble[CAUSE_SIZE]; /* As last said. Empty while all is well. */
};

static enum status open_uplink(struct sink *sink, const struct link_settings *settings)
{
	struct uplink *uplink = sink->state;
	struct endpoint *endpoint = &uplink->endpoint;
	enum status status;

	uplink->name = sink->name;
	sink->confinement.needs = NEED_NETWORK;
	uplink->linger_ns = settings->linger_ns ? settings->linger_ns : DEFAULT_LINGER_NS;
	if (endpoint_parse(endpoint, sink->name + strlen(PREFIX)) || !endpoint->host[0] ||
	    !endpoint->port)
		return misuse(
			"--output: got \"%s\", expected tls://HOST:PORT or tls://[IPV6]:PORT, "
			"with a port from 1 to 65535",
			sink->name);
	uplink->server_name = settings->server_name ? settings->server_name : endpoint->host;
	if (strlen(uplink->server_name) >= HOST_NAME_SIZE)
		return misuse("--server-name: got \"%s\", expected at most %d characters",
			      uplink->server_name, HOST_NAME_SIZE - 1);
	uplink->pace.rate = settings->bandwidth;
	uplink->stored = settings->stored;
	/* First, so that the helper never holds the key. */
	status = resolver_open(&uplink->resolver, endpoint, &settings->user);
	return status ? status
		      : credentials_load(&uplink->credentials, TLS_AGENT, &settings->credentials);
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

	if (turns_advanced(&uplink->turns)) {
		uplink->give_up_ns = CLOCK_NEVER;
		feed_made_room(feed);
		if (uplink->trouble[0])
			say("%s is taking the capture", uplink->name);
		uplink->trouble[0] = '\0';
	}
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

/* Returns 0 once fd is ready, -ETIMEDOUT, or -ECANCELED. */
static int await(struct uplink *uplink, int fd, short events, uint64_t deadline_ns)
{
	while (carry_on(uplink)) {
		if (clock_steady_ns() >= deadline_ns)
			return -ETIMEDOUT;
		if (feed_wait(uplink->feed, fd, events, MIN(deadline_ns, uplink->give_up_ns)))
			return 0;
	}
	return -ECANCELED;
}

/* An answer that comes late serves the next attempt. */
static int look_up(struct uplink *uplink)
{
	int fd = resolver_ask(&uplink->resolver);
	int error = fd < 0 ? 0 : await(uplink, fd, POLLIN, clock_steady_ns() + CONNECT_NS);

	if (fd >= 0 && !error)
		resolver_take_answer(&uplink->resolver);
	return error;
}

/* Tries each address once, starting with the one that last answered. */
static int dial(struct uplink *uplink)
{
	const struct lookup *found = &uplink->resolver.found;
	int error = !found->count || uplink->trouble[0] ? look_up(uplink) : 0;

	error = error ? error : -ENOENT;
	for (size_t tried = 0; tried < found->count && error != -ECANCELED; tried++) {
		uplink->address_index %= found->count;
		uplink->fd = socket_connect(&found->addresses[uplink->address_index]);
		error = uplink->fd < 0 ? uplink->fd
				       : await(uplink, uplink->fd, POLLOUT,
					       clock_steady_ns() + CONNECT_NS);
		if (!error)
			error = socket_connect_result(uplink->fd);
		if (!error)
			break;
		file_close(&uplink->fd);
		uplink->address_index++;
	}
	return error;
}

static int shake_hands(struct uplink *uplink)
{
	uint64_t deadline_ns = clock_steady_ns() + WIRE_SILENCE_NS;
	int error;

	uplink->tls = tls_open(uplink->credentials, uplink->fd, uplink->server_name);
	if (!uplink->tls)
		return -ENOMEM;
	while ((error = tls_handshake(uplink->tls)) == -EAGAIN) {
		error = await(uplink, uplink->fd, tls_events(uplink->tls), deadline_ns);
		if (error)
			break;
	}
	return error;
}

static int take_replies(struct uplink *uplink)
{
	uint8_t replies[FRAME_BOUND(0)];
	int error = 0;

	while (!error && !uplink->feed->abandoned) {
		ssize_t got = tls_read(uplink->tls, replies, sizeof(replies));

		if (got < 0)
			return got == -EAGAIN ? 0 : (int)got;
		error = sender_input(uplink->turns.sender, (struct span){ replies, (size_t)got },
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

/* Returns 0 if all is sent, -EINPROGRESS if more can be when due, -EAGAIN if the socket is full. */
static int send_some(struct uplink *uplink)
{
	struct sender *sender = uplink->turns.sender;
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

/* Returns 0 if the connection has served its turn. */
static int converse(struct uplink *uplink)
{
	struct sender *sender = uplink->turns.sender;

	sender_connected(sender, clock_steady_ns(), clock_wall_ns());
	for (;;) {
		int error = take_replies(uplink);
		uint64_t deadline_ns = sender_silence_deadline(sender);

		if (!error)
			error = clock_steady_ns() < deadline_ns ? send_some(uplink) : -ETIMEDOUT;
		if (error && error != -EAGAIN && error != -EINPROGRESS)
			return error;
		if (!carry_on(uplink))
			return -ECANCELED;
		if (sender->jumped || turns_is_over(&uplink->turns))
			return 0;
		if (error != -EAGAIN)
			deadline_ns = MIN(deadline_ns, error ? uplink->pace.due_ns
							     : sender_heartbeat_deadline(sender));
		feed_wait(uplink->feed, uplink->fd, tls_events(uplink->tls),
			  MIN(deadline_ns, uplink->give_up_ns));
	}
}

/* The collector closes once it has sealed, so whatever runs after us finds the final names. */
static void take_leave(struct uplink *uplink)
{
	uint64_t deadline_ns = clock_steady_ns() + FAREWELL_NS;

	tls_end(uplink->tls);
	socket_end_writing(uplink->fd);
	while (socket_drain(uplink->fd) && !uplink->feed->abandoned &&
	       clock_steady_ns() < deadline_ns)
		feed_wait(uplink->feed, uplink->fd, POLLIN, deadline_ns);
}

/* Says what went wrong unless it has been said. Returns whether to try again. */
static bool report_trouble(struct uplink *uplink, int error)
{
	const struct refusal *refusal = &uplink->turns.sender->refusal;
	bool refused = error == -ECONNREFUSED && uplink->turns.sender->state != SENDER_OFFLINE;
	bool retry = refused ? refusal->retry : error != -EKEYREJECTED;
	const char *failure = uplink->tls ? tls_failure(uplink->tls) : "";
	char cause[CAUSE_SIZE];

	if (!uplink->resolver.found.count)
		failure = uplink->resolver.found.failure;
	if (refused && refusal->code == REFUSE_HOLE_FILLED)
		return true;
	if (refused)
		snprintf(cause, sizeof(cause), "it says: %s", refusal->text);
	else
		snprintf(cause, sizeof(cause), "%s", failure[0] ? failure : error_text(error));
	if (!retry || strcmp(cause, uplink->trouble) != 0)
		say("cannot deliver to %s: %s%s", uplink->name, cause, retry ? "; retrying" : "");
	if (error == -EKEYREJECTED)
		hint("both sides need the same --ca; the agent needs a --cert from keygen --agent, "
		     "and the collector one from keygen --collector %s",
		     uplink->server_name);
	memcpy(uplink->trouble, cause, sizeof(cause));
	return retry;
}

/* One connection, from start to end. Returns whether another may be tried. */
static bool attempt(struct uplink *uplink, bool *at_once)
{
	const struct sender *sender = uplink->turns.sender;
	int error = dial(uplink);
	bool retry = true;

	if (!error)
		error = shake_hands(uplink);
	if (!error)
		error = converse(uplink);
	*at_once = !error;
	if (error && error != -ECANCELED && carry_on(uplink))
		retry = report_trouble(uplink, error);
	/* Closing on a collector that is still writing would keep it from reading our alert. */
	if (uplink->tls && (!error || error == -EKEYREJECTED || turns_done(&uplink->turns)))
		take_leave(uplink);
	/* A damaged file in the spool is no reason to end the recording. */
	if (!retry && error == -ECONNREFUSED && sender->refusal.code == REFUSE_PROTOCOL)
		retry = turns_drop_parcel(&uplink->turns);
	tls_free(uplink->tls);
	uplink->tls = NULL;
	file_close(&uplink->fd);
	return retry;
}

static enum status deliver_to_collector(struct sink *sink, struct feed *feed)
{
	struct uplink *uplink = sink->state;
	bool retry = true, at_once;

	uplink->feed = feed;
	uplink->give_up_ns = CLOCK_NEVER;
	turns_init(&uplink->turns, feed);
	while (retry && carry_on(uplink)) {
		uint64_t backoff_ns;
		uint32_t jitter;

		turns_begin(&uplink->turns);
		retry = attempt(uplink, &at_once);
		random_fill(&jitter, sizeof(jitter));
		backoff_ns = sender_disconnected(uplink->turns.sender, jitter);
		turns_end(&uplink->turns);
		if (!at_once && feed->yield_ns != CLOCK_NEVER)
			break;
		if (retry && !at_once)
			await(uplink, -1, 0, clock_steady_ns() + backoff_ns);
	}
	if (feed->spool)
		spool_settle(feed->spool);
	if (feed->abandoned || (feed_exhausted(feed) && (retry || !feed->windows)) ||
	    (retry && feed->yield_ns != CLOCK_NEVER))
		return STATUS_OK;
	if (retry)
		say("gave up on %s, which acknowledged nothing for %s (--linger)", sink->name,
		    duration_text(uplink->linger_ns).text);
	return STATUS_FAILED;
}

static void close_uplink(struct sink *sink)
{
	struct uplink *uplink = sink->state;

	resolver_close(&uplink->resolver);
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
	.prefix = PREFIX,
	.takes_several = true,
	.is_collector = true,
	.state_bytes = sizeof(struct uplink),
	.extra_bytes = arena_bytes,
	.open = open_uplink,
	.start = start_uplink,
	.deliver = deliver_to_collector,
	.close = close_uplink,
};
