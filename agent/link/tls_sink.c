// SPDX-License-Identifier: MIT
/* Carries the sender's bytes to a collector, and connects again whenever it has to. */
#include <errno.h>
#include <stdio.h>

#include "agent/link/sink.h"
#include "platform/file.h"
#include "platform/random.h"
#include "platform/socket.h"

#define PREFIX		  "tls://"
#define MAX_ADDRESSES	  8
#define DEFAULT_LINGER_NS (30 * NS_PER_S)
#define FAREWELL_NS	  (2 * NS_PER_S)
#define CONNECT_NS	  (5 * NS_PER_S)
/* Between two looks at the acknowledgements, which are what frees the ring. */
#define RECORDS_PER_TURN 8
#define CAUSE_SIZE	 (WIRE_TEXT_SIZE + 32)

struct uplink {
	const char *name;
	struct endpoint endpoint;
	struct address addresses[MAX_ADDRESSES];
	size_t address_count, address_index;
	struct tls_credentials *credentials;
	uint64_t linger_ns;

	struct feed *feed;
	struct sender sender;
	uint64_t released_seq;
	uint64_t give_up_ns; /* CLOCK_NEVER while the producer goes on. */
	int fd;
	struct tls *tls;
	char trouble[CAUSE_SIZE]; /* As last said. Empty while all is well. */
};

static enum status open_uplink(struct sink *sink, const struct link_settings *settings)
{
	struct uplink *uplink = sink->state;
	struct endpoint *endpoint = &uplink->endpoint;
	const char *cause;
	enum status status;
	int count;

	uplink->name = sink->name;
	sink->confinement.needs = NEED_NETWORK;
	uplink->linger_ns = settings->linger_ns ? settings->linger_ns : DEFAULT_LINGER_NS;
	if (endpoint_parse(endpoint, sink->name + strlen(PREFIX)) || !endpoint->host[0] ||
	    !endpoint->port)
		return misuse(
			"--output: got \"%s\", expected tls://HOST:PORT or tls://[IPV6]:PORT, "
			"with a port from 1 to 65535",
			sink->name);
	status = credentials_load(&uplink->credentials, TLS_AGENT, &settings->credentials);
	if (status)
		return status;
	count = socket_resolve(endpoint, uplink->addresses, MAX_ADDRESSES, &cause);
	if (count < 0)
		return fail("cannot find the collector \"%s\": %s", endpoint->host, cause);
	uplink->address_count = (size_t)count;
	return STATUS_OK;
}

static enum status start_uplink(struct sink *sink, const struct delivery *delivery)
{
	struct uplink *uplink = sink->state;

	sender_init(&uplink->sender, delivery);
	uplink->released_seq = delivery->first_seq;
	uplink->give_up_ns = CLOCK_NEVER;
	uplink->fd = -1;
	return STATUS_OK;
}

/* Passes freed room on, and returns whether there is still a reason to go on. */
static bool carry_on(struct uplink *uplink)
{
	struct feed *feed = uplink->feed;
	uint64_t now_ns = clock_steady_ns();

	if (uplink->released_seq != uplink->sender.oldest_seq) {
		uplink->released_seq = uplink->sender.oldest_seq;
		uplink->give_up_ns = CLOCK_NEVER;
		feed_made_room(feed);
		if (uplink->trouble[0])
			say("%s is taking the capture", uplink->name);
		uplink->trouble[0] = '\0';
	}
	if (feed->ending && uplink->give_up_ns == CLOCK_NEVER)
		uplink->give_up_ns = now_ns + uplink->linger_ns;
	return !feed->abandoned && !feed_exhausted(feed) && now_ns < uplink->give_up_ns;
}

/* Returns 0 once the socket is ready, -ETIMEDOUT, or -ECANCELED. */
static int await(struct uplink *uplink, short events, uint64_t deadline_ns)
{
	while (carry_on(uplink)) {
		if (clock_steady_ns() >= deadline_ns)
			return -ETIMEDOUT;
		if (feed_wait(uplink->feed, uplink->fd, events,
			      MIN(deadline_ns, uplink->give_up_ns)))
			return 0;
	}
	return -ECANCELED;
}

/* Tries each address once, starting with the one that last answered. */
static int dial(struct uplink *uplink)
{
	int error = -ENOENT;

	for (size_t tried = 0; tried < uplink->address_count; tried++) {
		uplink->fd = socket_connect(&uplink->addresses[uplink->address_index]);
		error = uplink->fd < 0 ? uplink->fd
				       : await(uplink, POLLOUT, clock_steady_ns() + CONNECT_NS);
		if (!error)
			error = socket_connect_result(uplink->fd);
		if (!error || error == -ECANCELED)
			break;
		file_close(&uplink->fd);
		uplink->address_index = (uplink->address_index + 1) % uplink->address_count;
	}
	return error;
}

static int shake_hands(struct uplink *uplink)
{
	uint64_t deadline_ns = clock_steady_ns() + WIRE_SILENCE_NS;
	int error;

	uplink->tls = tls_open(uplink->credentials, uplink->fd, uplink->endpoint.host);
	if (!uplink->tls)
		return -ENOMEM;
	while ((error = tls_handshake(uplink->tls)) == -EAGAIN) {
		error = await(uplink, tls_events(uplink->tls), deadline_ns);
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
		error = sender_input(&uplink->sender, (struct span){ replies, (size_t)got },
				     clock_steady_ns());
	}
	return error;
}

/* Returns 0 if all is sent, -EINPROGRESS if more can be, -EAGAIN if the socket is full. */
static int send_some(struct uplink *uplink)
{
	uint64_t now_ns = clock_steady_ns();

	for (int records = 0; records < RECORDS_PER_TURN; records++) {
		ssize_t put = tls_write(uplink->tls, sender_output(&uplink->sender, now_ns));

		if (put <= 0)
			return (int)put;
		sender_sent(&uplink->sender, (size_t)put, now_ns);
	}
	return -EINPROGRESS;
}

static int converse(struct uplink *uplink)
{
	struct sender *sender = &uplink->sender;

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
		if (!error)
			deadline_ns = MIN(deadline_ns, sender_heartbeat_deadline(sender));
		if (error != -EINPROGRESS)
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
	const struct refusal *refusal = &uplink->sender.refusal;
	bool refused = error == -ECONNREFUSED && uplink->sender.state != SENDER_OFFLINE;
	bool retry = refused ? refusal->retry : error != -EKEYREJECTED;
	const char *failure = uplink->tls ? tls_failure(uplink->tls) : "";
	char cause[CAUSE_SIZE];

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
		     uplink->endpoint.host);
	memcpy(uplink->trouble, cause, sizeof(cause));
	return retry;
}

/* One connection, from start to end. Returns whether another may be tried. */
static bool attempt(struct uplink *uplink)
{
	int error = dial(uplink);
	bool retry = true;

	if (!error)
		error = shake_hands(uplink);
	if (!error)
		error = converse(uplink);
	if (error != -ECANCELED && carry_on(uplink))
		retry = report_trouble(uplink, error);
	else if (uplink->tls && feed_exhausted(uplink->feed))
		take_leave(uplink);
	tls_free(uplink->tls);
	uplink->tls = NULL;
	file_close(&uplink->fd);
	return retry;
}

static enum status deliver_to_collector(struct sink *sink, struct feed *feed)
{
	struct uplink *uplink = sink->state;

	uplink->feed = feed;
	while (carry_on(uplink)) {
		uint32_t jitter;

		if (!attempt(uplink))
			return STATUS_FAILED;
		random_fill(&jitter, sizeof(jitter));
		await(uplink, 0, clock_steady_ns() + sender_disconnected(&uplink->sender, jitter));
	}
	if (feed->abandoned || feed_exhausted(feed))
		return STATUS_OK;
	return fail("gave up on %s, which acknowledged nothing for %s (--linger)", sink->name,
		    duration_text(uplink->linger_ns).text);
}

static void close_uplink(struct sink *sink)
{
	struct uplink *uplink = sink->state;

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
	.state_bytes = sizeof(struct uplink),
	.extra_bytes = arena_bytes,
	.open = open_uplink,
	.start = start_uplink,
	.deliver = deliver_to_collector,
	.close = close_uplink,
};
