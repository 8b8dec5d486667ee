// SPDX-License-Identifier: MIT
/* The network and the collector. TLS is left out, and the bytes go straight to a real receiver. */
#include <assert.h>
#include <errno.h>
#include <stdio.h>

#include "agent/node/link/tls/agent_keys.h"
#include "platform/net/socket.h"
#include "platform/process/wait.h"
#include "proto/exchange/receiver.h"
#include "tests/helpers/simulation/world.h"
#include "tests/helpers/unit/draw.h"

#define SLOW_BYTES_PER_S (100 * KIB)
#define LONGEST_SYNC_NS	 (20 * NS_PER_MS)
#define KEY_RECORDS	 100

static enum collector_kind behaviour;
static uint8_t segment_storage[2 * RING_BYTES];

/* The only connection. It is also what the agent takes for its TLS session. */
static struct tls {
	bool is_open, is_blocked;
	struct receiver receiver;
	struct stored_capture *capture; /* NULL before the hello, and on standby. */
	struct request *request;	/* The one that has no answer yet. */
	struct packer segment;
	size_t stored_bytes; /* Of the segment. */
	unsigned int records;
	uint64_t writable_ns;
	uint64_t synced_ns; /* When the sync that is running ends, or 0. */
} connection;

/* Only what has been synced reaches the store. */
static void end_sync(void)
{
	struct frame_header header;

	receiver_sync_ended(&connection.receiver, true);
	connection.synced_ns = 0;
	while (connection.stored_bytes < connection.receiver.synced.bytes) {
		const uint8_t *frame = segment_storage + connection.stored_bytes;
		int error = frame_header_decode(&header, frame);

		assert(!error);
		outcome_store(&world.outcome, connection.capture, &header,
			      frame + FRAME_HEADER_BYTES);
		connection.stored_bytes += frame_bytes(&header);
	}
}

static void advance(void)
{
	struct receiver *receiver = &connection.receiver;

	if (connection.synced_ns && world.now_ns >= connection.synced_ns)
		end_sync();
	if (!connection.synced_ns && receiver_wants_sync(receiver)) {
		receiver_sync_begins(receiver);
		connection.synced_ns = world.now_ns + 1 + draw(&world.seed, LONGEST_SYNC_NS);
	}
	if (!connection.synced_ns && receiver->state == RECEIVER_REFUSING) {
		assert(receiver->refusal.code == REFUSE_HOLE_FILLED);
		receiver_close(receiver);
	}
}

static void welcome(void)
{
	const struct wire_message *hello = &connection.receiver.hello;
	struct hole hole = { .first_seq = hello->seq };
	const bool *has;

	connection.capture = outcome_capture(&world.outcome, &hello->id);
	has = connection.capture->has_frame;
	while (has[hole.first_seq])
		hole.first_seq++;
	hole.end_seq = hole.first_seq;
	while (connection.capture->frames && hole.end_seq < MAX_FRAMES && !has[hole.end_seq])
		hole.end_seq++;
	hole.held_end_seq = hole.end_seq;
	while (hole.held_end_seq < MAX_FRAMES && has[hole.held_end_seq])
		hole.held_end_seq++;
	if (hole.held_end_seq == hole.end_seq)
		hole.end_seq = hole.held_end_seq = UINT64_MAX;
	receiver_welcome(&connection.receiver, &hole);
}

/* A sync that is running may still finish, and the agent then never hears of it. */
void collector_disconnect(void)
{
	if (connection.is_open && connection.synced_ns && draw(&world.seed, 2))
		end_sync();
	if (connection.is_open && connection.request)
		connection.request->is_cut = true;
	connection.is_open = false;
}

bool collector_awaits_answer(void)
{
	return connection.request;
}

void collector_fire(void)
{
	struct outcome *outcome = &world.outcome;
	struct request *request = &outcome->requests[outcome->request_count];

	if (!connection.is_open || connection.request)
		return;
	/* A slow link may have no room for the answer, and a window does not wait for that. */
	*request = (struct request){ .time_ns = world.now_ns,
				     .session = (size_t)(world.session - world.schedule.sessions),
				     .is_cut = behaviour != COLLECTOR_FAST };
	snprintf(request->reason, sizeof(request->reason), "INC-%u",
		 (uint8_t)outcome->request_count);
	receiver_fire(&connection.receiver, request->reason);
	if (!connection.receiver.fire_due)
		return;
	connection.request = request;
	outcome->request_count++;
}

static void take_answer(void)
{
	const struct wire_message *answer = &connection.receiver.answer;

	connection.request->fired = answer->answer == ANSWER_FIRED;
	connection.request->is_busy = !connection.request->fired;
	connection.request->id = answer->id;
	connection.request = NULL;
	connection.receiver.has_answer = false;
}

void collector_become(enum collector_kind kind)
{
	collector_disconnect();
	behaviour = kind;
}

static struct span replies(void)
{
	advance();
	return behaviour == COLLECTOR_SILENT ? (struct span){ 0 }
					     : receiver_output(&connection.receiver, world.now_ns);
}

short collector_poll(void)
{
	if (!connection.is_open)
		return POLLHUP;
	return (short)((replies().bytes ? POLLIN : 0) |
		       (world.now_ns >= connection.writable_ns ? POLLOUT : 0));
}

uint64_t collector_next_ns(void)
{
	uint64_t next_ns = CLOCK_NEVER;

	if (!connection.is_open)
		return next_ns;
	if (connection.synced_ns > world.now_ns)
		next_ns = connection.synced_ns;
	return connection.writable_ns > world.now_ns ? MIN(next_ns, connection.writable_ns)
						     : next_ns;
}

FAKE(int, socket_resolve)
(const struct endpoint *endpoint, struct address *addresses, size_t capacity, const char **cause)
{
	(void)endpoint;
	(void)capacity;
	(void)cause;
	addresses[0] = (struct address){ 0 };
	return 1;
}

FAKE(int, socket_connect)(const struct address *address)
{
	(void)address;
	if (behaviour == COLLECTOR_ABSENT)
		return -ECONNREFUSED;
	connection =
		(struct tls){ .is_open = true,
			      .segment = packer_over(segment_storage, sizeof(segment_storage)) };
	receiver_init(&connection.receiver, world.now_ns);
	return FD_SOCKET;
}

FAKE(int, socket_connect_result)(int fd)
{
	(void)fd;
	return connection.is_open ? 0 : -ECONNRESET;
}

FAKE(void, socket_end_writing)(int fd)
{
	(void)fd;
	collector_disconnect();
}

FAKE(bool, socket_drain)(int fd)
{
	(void)fd;
	return connection.is_open;
}

FAKE(enum status, agent_keys_open)(const struct credential_paths *paths)
{
	(void)paths;
	return STATUS_OK;
}

FAKE(void, agent_keys_check_access)(void)
{
}

FAKE(bool, agent_keys_changed)(void)
{
	return false;
}

FAKE(const struct tls_credentials *, agent_keys_refresh)(bool is_refused)
{
	(void)is_refused;
	return NULL;
}

FAKE(struct tls *, tls_open)(const struct tls_credentials *credentials, int fd, const char *host)
{
	(void)credentials;
	(void)fd;
	(void)host;
	return &connection;
}

FAKE(int, tls_handshake)(struct tls *tls)
{
	return tls->is_open ? 0 : -ECONNRESET;
}

FAKE(ssize_t, tls_read)(struct tls *tls, void *buffer, size_t bytes)
{
	struct span reply;

	if (!tls->is_open)
		return -ECONNRESET;
	reply = replies();
	bytes = MIN(bytes, reply.bytes);
	if (!bytes)
		return -EAGAIN;
	memcpy(buffer, reply.data, bytes);
	receiver_sent(&tls->receiver, bytes, world.now_ns);
	return (ssize_t)bytes;
}

FAKE(ssize_t, tls_write)(struct tls *tls, struct span data)
{
	size_t bytes = MIN(data.bytes, TLS_RECORD_BYTES);
	struct cursor input = cursor_over((struct span){ data.data, bytes });

	if (!tls->is_open)
		return -ECONNRESET;
	tls->is_blocked = bytes && world.now_ns < tls->writable_ns;
	if (tls->is_blocked)
		return -EAGAIN;
	if (!bytes || behaviour == COLLECTOR_SILENT)
		return (ssize_t)bytes;
	tls->records++;
	if (behaviour == COLLECTOR_SLOW)
		tls->writable_ns = world.now_ns + bytes * NS_PER_S / SLOW_BYTES_PER_S;
	receiver_input(&tls->receiver, &input, &tls->segment, world.now_ns);
	receiver_written(&tls->receiver);
	if (tls->receiver.has_answer)
		take_answer();
	if (tls->receiver.state == RECEIVER_GREETED)
		welcome();
	advance();
	return (ssize_t)bytes;
}

FAKE(int, tls_flush)(struct tls *tls)
{
	return tls->is_open ? 0 : -ECONNRESET;
}

FAKE(bool, tls_key_is_spent)(const struct tls *tls)
{
	return tls->records >= KEY_RECORDS;
}

FAKE(short, tls_events)(const struct tls *tls)
{
	return tls->is_blocked ? POLLIN | POLLOUT : POLLIN;
}

FAKE(const char *, tls_failure)(const struct tls *tls)
{
	(void)tls;
	return "";
}

/* The real collector reports a request as busy if the agent closes in order without an answer. */
FAKE(void, tls_end)(struct tls *tls)
{
	if (tls->is_open && tls->request)
		tls->request->is_busy = !tls->request->is_cut && !tls->receiver.disarmed;
}

FAKE(void, tls_free)(struct tls *tls)
{
	(void)tls;
}
