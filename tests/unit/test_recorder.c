// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

#include "agent/node/recorder/recorder.h"
#include "proto/codec/trace_kind.h"
#include "tests/helpers/unit/draw.h"

#define RING_BYTES  (300 * KIB + 7) /* Not a power of two, so that frames straddle the end. */
#define NOISE_BYTES (128 * KIB)
#define SOURCES	    200 /* More than the pending gaps of this ring have entries for. */

struct consumer {
	struct recorder recorder;
	uint8_t noise[NOISE_BYTES], encoded[FRAME_MAX_BYTES], raw[FRAME_MAX_RAW_BYTES];
	uint64_t next_seq, stored, lost, gaps, wakes;
	bool ended;
};

static void count_wake(void *context)
{
	((struct consumer *)context)->wakes++;
}

static void check_frame(struct consumer *consumer, struct frame *frame)
{
	const uint8_t *body = consumer->encoded + FRAME_HEADER_BYTES;
	struct aux_place place;
	struct gap gap;

	assert_false(consumer->ended);
	assert_int_equal(frame->header.seq, consumer->next_seq++);
	assert_true(frame_body_intact(&frame->header, body));
	assert_int_equal(frame_decode(frame, body, consumer->recorder.scratch, consumer->raw), 0);
	if (frame->header.type == FRAME_AUX) {
		assert_int_equal(aux_place_decode(&place, frame->meta), 0);
		assert_memory_equal(frame->data.data, consumer->noise + place.reference,
				    frame->data.bytes);
		consumer->stored += frame->data.bytes;
	} else if (frame->header.type == FRAME_GAP) {
		assert_int_equal(gap_decode(&gap, frame->meta), 0);
		assert_int_equal(gap.cause, GAP_RING_FULL);
		consumer->lost += gap.aux_bytes;
		consumer->gaps++;
	}
	consumer->ended = frame->header.type == FRAME_END;
}

static void consume(struct consumer *consumer, uint64_t frames)
{
	struct frame_ring *ring = &consumer->recorder.ring;
	struct frame frame;

	while (frames-- && !frame_ring_header(ring, frame_ring_tail(ring), &frame.header)) {
		uint64_t start = frame_ring_tail(ring), end = start + frame_bytes(&frame.header);

		for (uint64_t at = start; at < end;) {
			struct span part = frame_ring_peek(ring, at, end);

			memcpy(consumer->encoded + (at - start), part.data, part.bytes);
			at += part.bytes;
		}
		frame_ring_release(ring, end);
		check_frame(consumer, &frame);
	}
}

static void overload(uint64_t seed, uint32_t consumer_pace)
{
	struct consumer *consumer = calloc(1, sizeof(*consumer));
	struct recorder *recorder = &consumer->recorder;
	uint64_t offered = 0;

	assert_int_equal(recorder_init(recorder, false, RING_BYTES, 1), 0);
	recorder->wake = count_wake;
	recorder->wake_context = consumer;
	fill_noise(&seed, consumer->noise, NOISE_BYTES);
	for (int i = 0; i < 400; i++) {
		size_t from = draw(&seed, NOISE_BYTES - recorder->piece_bytes);
		struct piece piece = {
			.type = FRAME_AUX,
			.source = (uint16_t)draw(&seed, SOURCES),
			.place = { .offset = offered, .reference = from, .kind = TRACE_INTEL_PT },
			.data = { consumer->noise + from,
				  1 + draw(&seed, recorder->piece_bytes >> draw(&seed, 8)) },
		};

		recorder_add(recorder, &piece);
		offered += piece.data.bytes;
		consume(consumer, consumer_pace && !draw(&seed, consumer_pace));
	}
	recorder_finish(recorder, true, 0);
	consume(consumer, UINT64_MAX);

	assert_true(consumer->ended && consumer->lost && consumer->wakes);
	assert_int_equal(consumer->stored + consumer->lost, offered);
	assert_int_equal(recorder->totals.lost_aux_bytes, consumer->lost);
	assert_int_equal(recorder->totals.gaps, consumer->gaps);
	recorder_free(recorder);
	free(consumer);
}

static void stored_plus_lost_is_offered_with_a_slow_consumer(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= 10; seed++)
		overload(seed, 3);
}

static void the_gaps_and_the_end_fit_with_no_consumer(void **state)
{
	(void)state;
	overload(1, 0);
}

static void an_unknown_size_stays_unknown_when_gaps_add_up(void **state)
{
	struct pending_gap lines[PENDING_GAPS_SHARED + 1];
	struct pending_gaps pending = { lines, ARRAY_SIZE(lines), 0 };

	(void)state;
	pending_gaps_add(&pending, 3,
			 &(struct gap){ .occurrences = 1, .aux_offset = 8, .aux_bytes = 5 });
	pending_gaps_add(
		&pending, 3,
		&(struct gap){ .occurrences = 1, .aux_offset = 64, .aux_bytes = GAP_UNKNOWN });
	pending_gaps_add(&pending, 4, &(struct gap){ .occurrences = 1 });
	assert_int_equal(pending.count, 2);
	assert_int_equal(lines[0].gap.occurrences, 2);
	assert_int_equal(lines[0].gap.aux_offset, 8);
	assert_int_equal(lines[0].gap.aux_bytes, GAP_UNKNOWN);
	assert_int_equal(lines[1].source, GAP_SEVERAL_SOURCES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stored_plus_lost_is_offered_with_a_slow_consumer),
		cmocka_unit_test(the_gaps_and_the_end_fit_with_no_consumer),
		cmocka_unit_test(an_unknown_size_stays_unknown_when_gaps_add_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
