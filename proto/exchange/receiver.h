/* SPDX-License-Identifier: MIT */
/*
 * The collector's side of one connection, with no I/O. It checks frames as they stream by and says
 * what to append to a segment. A frame is received, then written, then synced, and only then
 * acknowledged.
 *
 * The peer's bytes move its state, through receiver_input(), except where a call is named:
 *
 *   NEW          A HELLO leads to GREETED, or to STANDBY if it says so.
 *   STANDBY      Only heartbeats, DISARMED and the ANSWER to receiver_fire() come.
 *   GREETED      receiver_welcome() leads to DESCRIPTION.
 *   DESCRIPTION  The description's last frame leads to FRAMES.
 *   FRAMES       Numbered frames come, in order.
 *   REFUSING     Any state above leads here, by a fault of the peer, a filled hole or
 *                receiver_refuse(). receiver_close() leads to CLOSED.
 *   CLOSED       The last ACK and the REFUSE go out.
 */
#ifndef AUXTAP_PROTO_EXCHANGE_RECEIVER_H
#define AUXTAP_PROTO_EXCHANGE_RECEIVER_H

#include "proto/exchange/wire.h"
#include "proto/format/frame_splitter.h"
#include "proto/format/receipt.h"

/* Above what the largest description takes, so that a broken peer cannot describe for ever. */
#define RECEIVER_MAX_DESCRIPTION_BYTES (64 * MIB)
/* Within a frame, less than this in WIRE_SILENCE_NS counts as silence. */
#define RECEIVER_MIN_PROGRESS_BYTES 512

enum receiver_state {
	RECEIVER_NEW,
	RECEIVER_STANDBY, /* A flight recorder, with nothing to store. */
	RECEIVER_GREETED, /* hello is set. Look in the store, then call receiver_welcome(). */
	RECEIVER_DESCRIPTION,
	RECEIVER_FRAMES,
	RECEIVER_REFUSING, /* Input is ignored. Seal the segment, then call receiver_close(). */
	RECEIVER_CLOSED,
};

/* A place between two frames of the segment. */
struct mark {
	uint64_t seq; /* Of the first frame after it. */
	uint64_t bytes;
	uint64_t gaps, lost_bytes, triggers; /* In the connection's frames before it. */
};

/* The frames that a store lacks, from the agent's oldest on. */
struct hole {
	uint64_t first_seq;
	uint64_t end_seq;      /* The next that it holds, or UINT64_MAX. */
	uint64_t held_end_seq; /* The first that it lacks after that. */
};

struct receiver {
	enum receiver_state state;
	struct wire_message hello;
	struct hole hole;
	struct mark received, written, syncing, synced;
	uint64_t description_frames, described_bytes;
	bool disarmed;
	bool has_end;	  /* The capture's end frame has been received. */
	bool sync_failed; /* For good: the kernel reports a lost page only once. */
	bool welcome_due, refusal_due;
	uint64_t acked_seq;
	uint64_t heard_ns, spoke_ns;
	size_t unheard_bytes; /* Taken since heard_ns. */
	bool receipt_due;
	struct receipt receipt;
	/* The collector's wall clock. The caller sets it after each read and before each write. */
	uint64_t wall_ns;
	uint64_t welcome_wall_ns;
	bool awaits_clock;
	bool fire_due, awaits_answer;
	bool has_answer; /* The caller takes answer, and clears this. */
	const char *reason;
	struct wire_message answer;
	struct refusal refusal; /* The first cause sticks. */
	struct wire_outbox outbox;
	struct frame_splitter splitter;
};

void receiver_init(struct receiver *receiver, uint64_t now_ns);
void receiver_welcome(struct receiver *receiver, const struct hole *hole);
/*
 * After the hello: has the agent's clock measured and a receipt appended, which takes
 * RECEIPT_FRAME_BYTES more room once. The connection was accepted at accepted_wall_ns.
 */
void receiver_note_time(struct receiver *receiver, uint64_t accepted_wall_ns);
/*
 * Sends a FIRE, if the agent is on standby, takes one, and owes no answer. The reason is shorter
 * than CONTROL_TEXT_SIZE, and is borrowed until the answer.
 */
void receiver_fire(struct receiver *receiver, const char *reason);

/*
 * Puts the bytes that belong in the segment into append, which needs room for the input and one
 * header more. They may end within a frame, or in a damaged one: a mark says where to cut.
 */
void receiver_input(struct receiver *receiver, struct cursor *input, struct packer *append,
		    uint64_t now_ns);
/* All that was put into append is now in the file. After a failed write, refuse instead. */
void receiver_written(struct receiver *receiver);

/* The least input that can end the frame in progress, or 0 between two frames. */
size_t receiver_frame_left(const struct receiver *receiver);
/* Between two frames, with all synced: a file that starts with the same description takes over. */
void receiver_next_segment(struct receiver *receiver);
/* Whether the capture has ended, and is on disk. */
bool receiver_has_all(const struct receiver *receiver);

bool receiver_wants_sync(const struct receiver *receiver);
/* One sync at a time. It counts only for what was written when it began. */
void receiver_sync_begins(struct receiver *receiver);
void receiver_sync_ended(struct receiver *receiver, bool succeeded);

/* Ends the connection. With REFUSE_NONE, for a peer that has gone, no REFUSE is sent. */
void receiver_refuse(struct receiver *receiver, enum refusal_code code, const char *text);
/* Lets the REFUSE out, after the last ACK. */
void receiver_close(struct receiver *receiver);
/* Refuses a peer that has been silent for too long. */
void receiver_check_silence(struct receiver *receiver, uint64_t now_ns);

/* Lends the bytes to send next, which may be none. */
struct span receiver_output(struct receiver *receiver, uint64_t now_ns);
void receiver_sent(struct receiver *receiver, size_t bytes, uint64_t now_ns);

#endif
