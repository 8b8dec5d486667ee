// SPDX-License-Identifier: MIT
#include "proto/exchange/receiver.h"

#include <errno.h>

#include "proto/format/frame_meta.h"

/* A gap that claims more is not believable, and must not overflow a sum. */
#define MAX_COUNTED_LOSS (1024 * GIB)

void receiver_init(struct receiver *receiver, uint64_t now_ns)
{
	*receiver = (struct receiver){ .heard_ns = now_ns, .spoke_ns = now_ns };
}

void receiver_welcome(struct receiver *receiver, const struct hole *hole)
{
	struct mark start = { .seq = hole->first_seq };

	receiver->hole = *hole;
	receiver->received = receiver->written = receiver->syncing = receiver->synced = start;
	receiver->acked_seq = start.seq;
	if (receiver->state >= RECEIVER_REFUSING)
		return;
	receiver->state = RECEIVER_DESCRIPTION;
	receiver->welcome_due = true;
}

void receiver_note_time(struct receiver *receiver, uint64_t accepted_wall_ns)
{
	receiver->receipt = (struct receipt){ .collector_ns = receiver->wall_ns,
					      .agent_ns = receiver->hello.wall_ns,
					      .uptime_ns = receiver->hello.uptime_ns };
	/* This spans the handshake. An agent that knows CLOCK narrows it to one round trip. */
	receipt_measure(&receiver->receipt, receiver->hello.wall_ns, accepted_wall_ns,
			receiver->wall_ns);
	receiver->receipt_due = true;
}

void receiver_fire(struct receiver *receiver, const char *reason)
{
	if (receiver->state != RECEIVER_STANDBY || !receiver->hello.takes_fire ||
	    receiver->fire_due || receiver->awaits_answer)
		return;
	receiver->reason = reason;
	receiver->fire_due = true;
}

void receiver_refuse(struct receiver *receiver, enum refusal_code code, const char *text)
{
	struct refusal *refusal = &receiver->refusal;

	if (receiver->state >= RECEIVER_REFUSING)
		return;
	receiver->state = RECEIVER_REFUSING;
	refusal->code = (uint16_t)code;
	refusal->retry = code != REFUSE_VERSION && code != REFUSE_PROTOCOL && code != REFUSE_NAME;
	memcpy(refusal->text, text, strnlen(text, sizeof(refusal->text) - 1));
}

void receiver_close(struct receiver *receiver)
{
	receiver->state = RECEIVER_CLOSED;
	receiver->refusal_due = receiver->refusal.code != REFUSE_NONE;
}

void receiver_check_silence(struct receiver *receiver, uint64_t now_ns)
{
	if (now_ns >= receiver->heard_ns + WIRE_SILENCE_NS)
		receiver_refuse(receiver, REFUSE_SILENCE,
				"the agent was silent, or nearly, for too long");
}

/* Why a frame to be stored may not come now, or NULL. */
static const char *misplaced(const struct receiver *receiver, const struct frame_header *header)
{
	if (receiver->state == RECEIVER_STANDBY)
		return "a frame came on a standby connection";
	if (receiver->state < RECEIVER_DESCRIPTION)
		return "a frame came before the welcome";
	if (header->run != receiver->hello.run)
		return "a frame belongs to another recording";
	if (receiver->state == RECEIVER_FRAMES) {
		if (!frame_is_numbered(header))
			return "an unnumbered frame came after the description";
		return header->seq == receiver->received.seq && header->seq != UINT64_MAX
			       ? NULL
			       : "a frame is out of sequence";
	}
	if (frame_is_numbered(header))
		return "a numbered frame came before the end of the description";
	if (header->type == FRAME_DESCRIPTION && header->seq != receiver->description_frames)
		return "a part of the description is out of sequence";
	if (receiver->received.bytes + frame_bytes(header) > RECEIVER_MAX_DESCRIPTION_BYTES)
		return "the description is too large";
	return NULL;
}

/* The meta is never compressed, so this needs no codec. */
static void count_gaps_and_triggers(struct mark *mark, const struct frame_splitter *splitter)
{
	struct span meta = { splitter->meta, splitter->header.meta_bytes };
	struct note note;
	struct gap gap;

	if (splitter->header.type == FRAME_GAP && !gap_decode(&gap, meta)) {
		mark->gaps++;
		mark->lost_bytes += gap.aux_bytes <= MAX_COUNTED_LOSS ? gap.aux_bytes : 0;
	}
	if (splitter->header.type == FRAME_NOTE && !note_decode(&note, meta))
		mark->triggers += note.kind == NOTE_TRIGGER;
}

static void count_frame(struct receiver *receiver, const struct frame_header *header)
{
	receiver->received.bytes += frame_bytes(header);
	if (header->type == FRAME_DESCRIPTION) {
		receiver->description_frames++;
		receiver->described_bytes = receiver->received.bytes;
		if (header->flags & FRAME_ENDS_DESCRIPTION)
			receiver->state = RECEIVER_FRAMES;
	}
	if (!frame_is_numbered(header))
		return;
	count_gaps_and_triggers(&receiver->received, &receiver->splitter);
	receiver->has_end |= header->type == FRAME_END;
	if (++receiver->received.seq == receiver->hole.end_seq)
		receiver_refuse(receiver, REFUSE_HOLE_FILLED, "the store holds what follows");
}

static void take_message(struct receiver *receiver)
{
	struct wire_message message;

	if (wire_decode(&message, &receiver->splitter.header, receiver->splitter.meta)) {
		receiver_refuse(receiver, REFUSE_PROTOCOL, "a message is too short");
	} else if ((message.type == WIRE_HELLO) != (receiver->state == RECEIVER_NEW)) {
		receiver_refuse(receiver, REFUSE_PROTOCOL, "a session has one hello, at its start");
	} else if (message.type == WIRE_HELLO && message.version != WIRE_VERSION) {
		receiver_refuse(receiver, REFUSE_VERSION, "the protocol versions differ");
	} else if (message.type == WIRE_HELLO) {
		receiver->hello = message;
		receiver->state = message.standby ? RECEIVER_STANDBY : RECEIVER_GREETED;
		receiver->welcome_due = message.standby;
	} else if (message.type == WIRE_DISARMED) {
		receiver->disarmed = true;
	} else if (message.type == WIRE_CLOCK && receiver->awaits_clock) {
		receiver->awaits_clock = false;
		receipt_measure(&receiver->receipt, message.wall_ns, receiver->welcome_wall_ns,
				receiver->wall_ns);
	} else if (message.type == WIRE_ANSWER && receiver->awaits_answer) {
		receiver->awaits_answer = false;
		receiver->has_answer = true;
		receiver->answer = message;
	}
}

static void refuse_damage(struct receiver *receiver, int error)
{
	if (error == -EPROTONOSUPPORT)
		receiver_refuse(receiver, REFUSE_VERSION, "the frame versions differ");
	else
		receiver_refuse(receiver, REFUSE_PROTOCOL,
				error == -EMSGSIZE ? "a frame is too large" : "a frame is damaged");
}

/*
 * The receipt goes just before the description's last frame, because readers want the identity
 * first, and nothing unnumbered after the description.
 */
static void insert_receipt(struct receiver *receiver, struct packer *append)
{
	const struct frame_header *next = &receiver->splitter.header;

	if (!receiver->receipt_due || receiver->state != RECEIVER_DESCRIPTION ||
	    next->type != FRAME_DESCRIPTION || !(next->flags & FRAME_ENDS_DESCRIPTION))
		return;
	receipt_put(append, &receiver->receipt, receiver->hello.run);
	receiver->received.bytes += RECEIPT_FRAME_BYTES;
	receiver->receipt_due = false;
}

/*
 * A peer that sends only a few bytes at a time still counts as silent. Before the hello, only a
 * whole frame counts.
 */
static void note_progress(struct receiver *receiver, int split, size_t bytes, uint64_t now_ns)
{
	if (split == SPLIT_BODY && receiver->state != RECEIVER_NEW)
		receiver->unheard_bytes += bytes;
	if (split == SPLIT_END || receiver->unheard_bytes >= RECEIVER_MIN_PROGRESS_BYTES) {
		receiver->heard_ns = now_ns;
		receiver->unheard_bytes = 0;
	}
}

void receiver_input(struct receiver *receiver, struct cursor *input, struct packer *append,
		    uint64_t now_ns)
{
	const struct frame_header *header = &receiver->splitter.header;
	struct span piece = { 0 };
	int split;

	while (receiver->state < RECEIVER_REFUSING &&
	       (split = frame_splitter_next(&receiver->splitter, input, &piece))) {
		const char *fault = NULL;

		note_progress(receiver, split, piece.bytes, now_ns);
		if (split == SPLIT_HEADER) {
			insert_receipt(receiver, append);
			fault = misplaced(receiver, header);
		}
		if (split < 0)
			refuse_damage(receiver, split);
		else if (header->type >= FRAME_FIRST_MESSAGE && split == SPLIT_END)
			take_message(receiver);
		else if (header->type >= FRAME_FIRST_MESSAGE)
			continue;
		else if (fault)
			receiver_refuse(receiver, REFUSE_PROTOCOL, fault);
		else if (split == SPLIT_END)
			count_frame(receiver, header);
		else
			put_bytes(append, piece.data, piece.bytes);
	}
}

void receiver_written(struct receiver *receiver)
{
	receiver->written = receiver->received;
}

size_t receiver_frame_left(const struct receiver *receiver)
{
	size_t taken = receiver->splitter.taken;

	if (taken < FRAME_HEADER_BYTES)
		return taken ? FRAME_HEADER_BYTES - taken : 0;
	return frame_bytes(&receiver->splitter.header) - taken;
}

void receiver_next_segment(struct receiver *receiver)
{
	receiver->received.bytes = receiver->written.bytes = receiver->described_bytes;
	receiver->syncing.bytes = receiver->synced.bytes = receiver->described_bytes;
}

bool receiver_has_all(const struct receiver *receiver)
{
	return receiver->has_end && receiver->synced.seq == receiver->received.seq;
}

bool receiver_wants_sync(const struct receiver *receiver)
{
	return !receiver->sync_failed && receiver->written.seq > receiver->synced.seq;
}

void receiver_sync_begins(struct receiver *receiver)
{
	receiver->syncing = receiver->sync_failed ? receiver->synced : receiver->written;
}

void receiver_sync_ended(struct receiver *receiver, bool succeeded)
{
	receiver->sync_failed |= !succeeded;
	if (!receiver->sync_failed)
		receiver->synced = receiver->syncing;
}

/* Returns whether there is anything to say. */
static bool next_message(struct receiver *receiver, struct wire_message *message, uint64_t now_ns)
{
	const struct hole *hole = &receiver->hole;
	uint64_t safe_seq =
		receiver->synced.seq == hole->end_seq ? hole->held_end_seq : receiver->synced.seq;

	if (receiver->welcome_due) {
		receiver->welcome_due = false;
		message->type = WIRE_WELCOME;
		message->seq = hole->first_seq;
		message->asks_clock = receiver->awaits_clock = receiver->receipt_due;
		receiver->welcome_wall_ns = receiver->wall_ns;
	} else if (receiver->fire_due && receiver->state == RECEIVER_STANDBY) {
		receiver->fire_due = false;
		receiver->awaits_answer = true;
		message->type = WIRE_FIRE;
		message->reason = (struct span){ (const uint8_t *)receiver->reason,
						 strlen(receiver->reason) };
	} else if (safe_seq > receiver->acked_seq) {
		message->type = WIRE_ACK;
		message->seq = receiver->acked_seq = safe_seq;
	} else if (receiver->refusal_due) {
		receiver->refusal_due = false;
		message->type = WIRE_REFUSE;
		message->refusal = receiver->refusal;
	} else if (receiver->state != RECEIVER_CLOSED &&
		   now_ns >= receiver->spoke_ns + WIRE_HEARTBEAT_NS) {
		message->type = WIRE_HEARTBEAT;
	}
	return message->type;
}

struct span receiver_output(struct receiver *receiver, uint64_t now_ns)
{
	struct wire_message message = { .run = receiver->hello.run, .version = WIRE_VERSION };

	if (!wire_unsent(&receiver->outbox).bytes && next_message(receiver, &message, now_ns))
		wire_post(&receiver->outbox, &message);
	return wire_unsent(&receiver->outbox);
}

void receiver_sent(struct receiver *receiver, size_t bytes, uint64_t now_ns)
{
	receiver->outbox.sent += bytes;
	receiver->spoke_ns = now_ns;
}
