// SPDX-License-Identifier: MIT
/* All that a collector might send. The agent must keep what was not acknowledged. */
#include "proto/exchange/sender.h"
#include "tests/fuzz/harness.h"

#define RING_BYTES (5 * FRAME_HEADER_BYTES + 7)

static uint64_t fill(struct frame_ring *ring, uint64_t seq)
{
	for (;; seq++) {
		struct frame frame = { .header = { .type = FRAME_RECORDS, .seq = seq } };
		uint8_t encoded[FRAME_HEADER_BYTES];
		size_t bytes = frame_encode(&frame, CODEC_HINT_BYTES, NULL, encoded);

		if (frame_ring_push(ring, (struct span){ encoded, bytes }))
			return seq;
	}
}

void fuzz(struct span input)
{
	uint8_t *mended = with_mended_sums(input), storage[RING_BYTES];
	struct cursor stream = cursor_over((struct span){ mended, input.bytes });
	size_t step = 1 + input.bytes % FRAME_HEADER_BYTES;
	struct frame_ring ring;
	struct sender sender;

	frame_ring_init(&ring, storage, sizeof(storage));
	sender_init(&sender, &(struct delivery){ .ring = &ring });
	sender.takes_fire = input.bytes % 4;
	sender_connected(&sender, 0, 0);
	for (uint64_t seq = 0; stream.left;) {
		size_t pending;

		seq = fill(&ring, seq);
		pending = sender_output(&sender, 0).bytes;
		sender_sent(&sender, MIN(pending, step), 0);
		if (sender_input(&sender, take_span(&stream, MIN(step, stream.left)), 0)) {
			assert(memchr(sender.refusal.text, 0, sizeof(sender.refusal.text)));
			sender_disconnected(&sender);
			sender_connected(&sender, 0, 0);
		}
		assert(!sender.fire.reason[sizeof(sender.fire.reason) - 1]);
		assert(sender.takes_fire || sender.fire.state == FIRE_NONE);
		if (sender.fire.state == FIRE_CAME)
			sender_answer(&sender, ANSWER_BUSY, NULL);
		if (sender.clock_due)
			sender_tell_time(&sender, 0);
		assert(sender.oldest_seq <= sender.acked_seq);
		assert(frame_ring_tail(&ring) == sender.oldest_seq * FRAME_HEADER_BYTES);
	}
	free(mended);
}
