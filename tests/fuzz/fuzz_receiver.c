// SPDX-License-Identifier: MIT
/* All that an agent might send. What the collector keeps must be intact frames, in order. */
#include "proto/exchange/receiver.h"
#include "tests/fuzz/harness.h"

#define HOLE_FRAMES 8

static void check_segment(const struct receiver *receiver, const uint8_t *segment)
{
	uint64_t seq = receiver->hole.first_seq;
	struct frame_header header;
	size_t at = 0;

	for (; at < receiver->synced.bytes; at += frame_bytes(&header)) {
		assert(!frame_header_decode(&header, segment + at));
		assert(frame_body_intact(&header, segment + at + FRAME_HEADER_BYTES));
		assert(header.type < FRAME_FIRST_MESSAGE && header.run == receiver->hello.run);
		assert(!frame_is_numbered(&header) || header.seq == seq);
		seq += frame_is_numbered(&header);
	}
	assert(at == receiver->synced.bytes && seq == receiver->synced.seq);
}

static void answer(struct receiver *receiver)
{
	uint64_t first = receiver->hello.seq;
	uint64_t end = first < UINT64_MAX - HOLE_FRAMES ? first + HOLE_FRAMES : UINT64_MAX;
	size_t bytes;

	receiver->wall_ns++;
	if (receiver->state == RECEIVER_GREETED) {
		receiver_note_time(receiver, 0);
		receiver_welcome(receiver, &(struct hole){ first, end, end });
	}
	receiver_fire(receiver, "a reason");
	assert(receiver->hello.takes_fire || !(receiver->awaits_answer || receiver->has_answer));
	receiver_written(receiver);
	if (receiver_wants_sync(receiver)) {
		receiver_sync_begins(receiver);
		receiver_sync_ended(receiver, true);
	}
	if (receiver->state == RECEIVER_REFUSING)
		receiver_close(receiver);
	while ((bytes = receiver_output(receiver, 0).bytes))
		receiver_sent(receiver, bytes, 0);
}

void fuzz(struct span input)
{
	uint8_t *mended = with_mended_sums(input);
	struct cursor stream = cursor_over((struct span){ mended, input.bytes });
	size_t room = input.bytes + RECEIPT_FRAME_BYTES;
	struct packer segment = packer_over(malloc(room), room);
	struct receiver receiver;

	receiver_init(&receiver, 0);
	while (stream.left && receiver.state != RECEIVER_CLOSED) {
		size_t step = 1 + input.bytes % FRAME_HEADER_BYTES;
		struct cursor part = cursor_over(take_span(&stream, MIN(step, stream.left)));

		receiver_input(&receiver, &part, &segment, 0);
		answer(&receiver);
	}
	assert(!packer_full(&segment));
	check_segment(&receiver, segment.storage);
	free(segment.storage);
	free(mended);
}
