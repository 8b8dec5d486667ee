/* SPDX-License-Identifier: MIT */
/*
 * The agent's side of the exchange, with no I/O. It is the ring's consumer for one capture, across
 * any number of connections, and releases only what a collector has acknowledged.
 *
 * One thread moves its state, by these calls:
 *
 *   OFFLINE    sender_connected() posts the HELLO, and leads to GREETING.
 *   GREETING   A WELCOME in sender_input() leads to STREAMING.
 *   STREAMING  sender_output() lends the description and then the frames. Each ACK releases some.
 *
 * sender_disconnected() leads from any state back to OFFLINE.
 *
 * On standby, a sender that takes FIRE has one request at a time, and a new connection has none:
 *
 *   NONE       A FIRE in sender_input() leads to CAME.
 *   CAME       The caller answers at once, or sets PASSED while another thread decides.
 *   PASSED     sender_answer() leads to ANSWERED, as it does from CAME.
 *   ANSWERED   sender_output() posts the ANSWER, and leads to NONE.
 */
#ifndef AUXTAP_PROTO_EXCHANGE_SENDER_H
#define AUXTAP_PROTO_EXCHANGE_SENDER_H

#include "proto/exchange/wire.h"
#include "proto/format/frame_ring.h"
#include "proto/format/frame_splitter.h"

#define SENDER_FIRST_BACKOFF_NS (100 * NS_PER_MS)
#define SENDER_MAX_BACKOFF_NS	(5 * NS_PER_S)

/* What is to be delivered. All of it is borrowed. */
struct delivery {
	struct capture_id id;
	uint32_t run;
	uint64_t first_seq;	 /* Of the first frame that the ring will hold. */
	struct span description; /* Encoded frames. */
	/* Its numbers may jump only at a frame that is pushed while it is empty. */
	struct frame_ring *ring;
	/*
	 * Set if the bytes are in a file, with the description at 0 and the ring's positions as
	 * offsets. It lends some from position on, at least a header's if asked, or none on error.
	 */
	struct span (*fetch)(void *file, uint64_t position, uint64_t end);
	void *file;
};

/* Reads the header at a position that is known to hold one. Returns 0 or an error. */
int delivery_header(const struct delivery *delivery, uint64_t position,
		    struct frame_header *header);

enum sender_state {
	SENDER_OFFLINE,
	SENDER_GREETING, /* No WELCOME yet. */
	SENDER_STREAMING,
};

enum fire_state {
	FIRE_NONE,
	FIRE_CAME,
	FIRE_PASSED,
	FIRE_ANSWERED,
};

struct fire_request {
	enum fire_state state;
	char reason[CONTROL_TEXT_SIZE];
	enum fire_answer answer;
	struct capture_id id;
};

struct sender {
	struct delivery delivery;
	enum sender_state state;
	uint64_t oldest_seq; /* Of the frame at the ring's tail. */
	uint64_t acked_seq;  /* May be ahead of all that the ring has held so far. */
	uint64_t backoff_ns;
	bool standby;	   /* The caller sets it, for a delivery of nothing. */
	uint32_t recorder; /* The caller sets these three for the HELLO: see struct wire_message. */
	bool takes_fire;
	struct wire_machine machine;
	bool is_own_capture; /* The caller sets it too, if this process recorded the delivery. */
	bool disarmed;

	/* The rest belongs to the connection. */
	bool jumped; /* The next frame does not follow the last, and needs a new connection. */
	size_t described_bytes;
	uint64_t send_at, batch_end; /* Ring positions. A batch ends between two frames. */
	uint64_t heard_ns, spoke_ns;
	bool heartbeat_due;
	bool clock_due; /* Call sender_tell_time() before the next sender_output(). */
	struct fire_request fire;
	struct refusal refusal;
	struct wire_outbox outbox;
	struct frame_splitter splitter;
};

void sender_init(struct sender *sender, const struct delivery *delivery);

void sender_connected(struct sender *sender, uint64_t now_ns, uint64_t wall_ns);
/* Follows every lost connection and failed attempt. */
void sender_disconnected(struct sender *sender);
/* Returns how long to wait before the next attempt, which is longer each time. */
uint64_t sender_back_off(struct sender *sender, uint32_t random);
/* On standby, with nothing left to send: makes DISARMED the next output. */
void sender_disarm(struct sender *sender);
void sender_tell_time(struct sender *sender, uint64_t wall_ns);
/* id is the window's, or NULL if there is none. */
void sender_answer(struct sender *sender, enum fire_answer answer, const struct capture_id *id);

/* Lends the bytes to send next, which may be none. Report how many went before any other call. */
struct span sender_output(struct sender *sender, uint64_t now_ns);
void sender_sent(struct sender *sender, size_t bytes, uint64_t now_ns);

/* Returns 0, -ECONNREFUSED with sender->refusal set, or -EPROTO. An error ends the connection. */
int sender_input(struct sender *sender, struct span bytes, uint64_t now_ns);
/* Whether this error of a connection is a REFUSE, and not the socket's own. */
bool sender_was_refused(const struct sender *sender, int error);

/* When the collector counts as gone, unless it is heard from. */
uint64_t sender_silence_deadline(const struct sender *sender);
/* When sender_output() has a heartbeat, unless something else is sent. */
uint64_t sender_heartbeat_deadline(const struct sender *sender);

#endif
