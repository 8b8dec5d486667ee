// SPDX-License-Identifier: MIT
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#include <lz4.h>

#include "proto/codec/codec.h"
#include "tests/helpers/unit/draw.h"
#include "tests/helpers/unit/ptt_traffic.h"

#define FRAME	  CODEC_MAX_RAW_BYTES
#define BMC_FRAME ((size_t)64 << 10)

static uint8_t data[FRAME], stored[LZ4_COMPRESSBOUND(FRAME)];

struct outcome {
	size_t bytes, lz4_bytes;
	uint8_t codec;
};

/* Exactly as long as promised, so that ASan sees any step past the end, and not zeroed. */
static uint8_t *tight(size_t bytes)
{
	uint8_t *buffer = malloc(bytes);

	assert_non_null(buffer);
	return memset(buffer, 0xa5, bytes);
}

/* On success, compares the result with data if asked to. */
static int decode(uint8_t codec, struct span input, size_t raw_bytes, bool compare)
{
	uint8_t *scratch = tight(codec_scratch_bytes(raw_bytes)), *raw = tight(raw_bytes);
	uint8_t *copy = memcpy(tight(input.bytes), input.data, input.bytes);
	int err = codec_decode(scratch, codec, (struct span){ copy, input.bytes }, raw, raw_bytes);

	if (!err && compare)
		assert_int_equal(memcmp(raw, data, raw_bytes), 0);
	free(copy);
	free(raw);
	free(scratch);
	return err;
}

/* Checks every promise for the start of data, and leaves its encoding in stored. */
static struct outcome round_trip(enum codec_hint hint, size_t bytes)
{
	uint8_t *scratch = tight(codec_scratch_bytes(bytes)), *out = tight(bytes);
	uint8_t *odd = tight(bytes + 1);
	struct span raw = { memcpy(odd + 1, data, bytes), bytes };
	struct outcome outcome;

	outcome.lz4_bytes = (size_t)LZ4_compress_default((char *)data, (char *)stored, (int)bytes,
							 sizeof(stored));
	outcome.bytes = codec_encode(scratch, hint, raw, out, &outcome.codec);
	assert_in_range(outcome.bytes, 0, MIN(bytes, outcome.lz4_bytes));
	memcpy(stored, out, outcome.bytes);
	assert_int_equal(decode(outcome.codec, (struct span){ stored, outcome.bytes }, bytes, true),
			 0);
	free(odd);
	free(out);
	free(scratch);
	return outcome;
}

static struct traffic any_traffic(uint64_t *seed)
{
	struct traffic traffic = { 0 };

	traffic.wide = draw(seed, 2);
	traffic.running_clock = draw(seed, 2);
	traffic.completions = draw(seed, 2);
	traffic.requesters = 1u << draw(seed, 11);
	traffic.seed = draw(seed, UINT32_MAX);
	return traffic;
}

/* Entries that pass for a trace, with nothing else to predict. */
static void fill_disguised_noise(uint64_t *seed, bool wide, size_t bytes)
{
	fill_noise(seed, data, bytes);
	for (size_t at = 0; at + sizeof(uint32_t) <= bytes; at += wide ? 32 : 16) {
		if (wide)
			store_le32(data + at, UINT32_MAX);
		else
			data[at + 3] = 0xc0;
	}
}

static void every_short_length_round_trips(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (size_t bytes = 0; bytes < 1400; bytes++) {
		fill_traffic(any_traffic(&seed), data, bytes);
		round_trip(CODEC_HINT_HISI_PTT, bytes);
		assert_in_range(round_trip(CODEC_HINT_BYTES, bytes).codec, CODEC_NONE, CODEC_LZ4);
		fill_disguised_noise(&seed, bytes % 2, bytes);
		round_trip(CODEC_HINT_HISI_PTT, bytes);
	}
}

/* From a few wrong bytes to so many that the filter runs out of room. */
static void damaged_and_shifted_traces_round_trip(void **state)
{
	uint64_t seed = 2;

	(void)state;
	for (int round = 0; round < 400; round++) {
		size_t bytes = 64 + draw(&seed, (FRAME - 64) >> draw(&seed, 7));
		size_t shift = draw(&seed, 4) ? 0 : draw(&seed, 32);

		fill_traffic(any_traffic(&seed), data + shift, bytes - shift);
		for (size_t hits = bytes >> draw(&seed, 14); hits; hits--)
			data[draw(&seed, bytes)] ^= (uint8_t)draw(&seed, 256);
		round_trip(CODEC_HINT_HISI_PTT, bytes);
	}
}

static void noise_is_stored_as_it_is(void **state)
{
	uint64_t seed = 3;

	(void)state;
	fill_noise(&seed, data, FRAME);
	assert_int_equal(round_trip(CODEC_HINT_HISI_PTT, FRAME).codec, CODEC_NONE);
	assert_int_equal(round_trip(CODEC_HINT_PERF_RECORDS, FRAME).codec, CODEC_NONE);
}

static void repeated_blocks_lose_nothing_to_the_filter(void **state)
{
	unsigned int lz4_wins = 0;
	uint64_t seed = 4;

	(void)state;
	for (size_t block = 32; block <= FRAME; block = ROUND_UP(block * 3 / 2, 32)) {
		for (int kind = 0; kind < 4; kind++) {
			if (kind < 2)
				fill_disguised_noise(&seed, kind, block);
			else
				fill_traffic(any_traffic(&seed), data, block);
			for (size_t at = block; at < FRAME; at++)
				data[at] = data[at - block];
			lz4_wins += round_trip(CODEC_HINT_HISI_PTT, FRAME).codec == CODEC_LZ4;
		}
	}
	assert_true(lz4_wins > 0);
}

/* Here every entry is new, yet lz4 finds half of the frame in the other half. */
static void a_shifted_copy_loses_nothing_to_the_filter(void **state)
{
	enum {
		HALF = 32768
	};
	uint64_t seed = 9;

	(void)state;
	for (size_t shift = 1; shift < 32; shift++) {
		fill_traffic(any_traffic(&seed), data + HALF, HALF);
		memmove(data + shift, data + HALF, HALF - shift);
		round_trip(CODEC_HINT_HISI_PTT, 2 * HALF);
		memmove(data, data + HALF, HALF);
		memmove(data + HALF + shift, data, HALF - shift);
		round_trip(CODEC_HINT_HISI_PTT, 2 * HALF);
	}
}

/* Runs of packets from a small stock, in formatter frames, with a change of source now and then. */
static void fill_formatted(uint64_t *seed, size_t bytes)
{
	uint8_t stock[2048];
	size_t next = 0;

	fill_noise(seed, stock, sizeof(stock));
	fill_noise(seed, data, bytes);
	for (uint8_t *frame = data; frame + 16 <= data + bytes; frame += 16) {
		frame[15] = 0;
		for (size_t i = 0; i < 15; i++) {
			next = draw(seed, 40) ? (next + 1) % sizeof(stock) : 64 * draw(seed, 32);
			frame[i] = i % 2 ? stock[next] : (stock[next] & 0xfe) | !draw(seed, 200);
			frame[15] |= (uint8_t)(i % 2 ? 0 : (stock[next] & 1) << i / 2);
		}
	}
}

static void formatted_coresight_shrinks_more_than_with_lz4(void **state)
{
	struct outcome outcome;
	uint64_t seed = 10;

	(void)state;
	for (size_t bytes = 0; bytes < 6000; bytes += 1 + bytes / 64) {
		fill_formatted(&seed, bytes);
		round_trip(CODEC_HINT_CORESIGHT, bytes);
	}
	fill_formatted(&seed, FRAME - 3);
	outcome = round_trip(CODEC_HINT_CORESIGHT, FRAME - 3);
	assert_int_equal(outcome.codec, CODEC_CORESIGHT);
	assert_in_range(outcome.bytes, 1, outcome.lz4_bytes * 2 / 3);
	assert_int_equal(
		decode(outcome.codec, (struct span){ stored, outcome.bytes }, FRAME, false),
		-EBADMSG);
	fill_noise(&seed, data, FRAME);
	assert_int_equal(round_trip(CODEC_HINT_CORESIGHT, FRAME).codec, CODEC_NONE);
}

static void busy_links_shrink_far_more_than_with_lz4(void **state)
{
	(void)state;
	for (unsigned int variant = 0; variant < 16; variant++) {
		struct traffic traffic = { .wide = variant & 1,
					   .running_clock = variant & 2,
					   .completions = variant & 4,
					   .requesters = variant & 8 ? 64 : 32 };
		struct outcome outcome;

		fill_traffic(traffic, data, FRAME);
		outcome = round_trip(CODEC_HINT_HISI_PTT, FRAME);
		assert_int_equal(outcome.codec, traffic.wide ? CODEC_PTT_8DW : CODEC_PTT_4DW);
		assert_in_range(outcome.bytes, 1, outcome.lz4_bytes / 4);
	}
}

static void wrong_ids_and_lengths_are_refused(void **state)
{
	enum {
		BYTES = 4096
	};
	struct span input = { stored, 0 };

	(void)state;
	for (unsigned int variant = 0; variant < 3; variant++) {
		struct outcome good;

		fill_traffic((struct traffic){ .wide = variant == 1, .requesters = 2 }, data,
			     BYTES);
		good = round_trip(variant < 2 ? CODEC_HINT_HISI_PTT : CODEC_HINT_BYTES, BYTES);
		for (input.bytes = 0; input.bytes < good.bytes; input.bytes++)
			assert_int_equal(decode(good.codec, input, BYTES, false), -EBADMSG);
		assert_int_equal(decode(good.codec, input, BYTES - 1, false), -EBADMSG);
		assert_int_equal(decode(good.codec, input, BYTES + 1, false), -EBADMSG);
		assert_int_equal(decode(good.codec, input, FRAME + 1, false), -EBADMSG);
	}
	assert_int_equal(decode(CODEC_NONE, input, BYTES, false), -EBADMSG);
	assert_int_equal(decode(UINT8_MAX, input, BYTES, false), -ENOTSUP);
}

/* The damage goes in beneath lz4, which would otherwise stop most of it. */
static void damage_filter_output(size_t raw_bytes, unsigned int rounds)
{
	static char filtered[FRAME];
	unsigned int refused = 0;
	uint64_t seed = 5;

	for (unsigned int round = 0; round < rounds; round++) {
		struct outcome good;
		int bytes, err;

		fill_traffic(any_traffic(&seed), data, raw_bytes);
		good = round_trip(CODEC_HINT_HISI_PTT, raw_bytes);
		bytes = LZ4_decompress_safe((char *)stored, filtered, (int)good.bytes, FRAME);
		assert_true(bytes > 0);
		for (uint32_t hits = 1u << draw(&seed, 6); hits; hits--)
			filtered[draw(&seed, (uint64_t)bytes)] = (char)draw(&seed, 256);
		if (!draw(&seed, 4))
			bytes = (int)draw(&seed, (uint64_t)bytes);
		bytes = LZ4_compress_default(filtered, (char *)stored, bytes, sizeof(stored));
		err = decode(good.codec, (struct span){ stored, (size_t)bytes }, raw_bytes, false);
		assert_true(!err || err == -EBADMSG);
		refused += err != 0;
	}
	assert_in_range(refused, rounds / 2, rounds - 1);
}

/* Short frames go through the TLP filter, and long ones of orderly traffic through the other. */
static void malformed_filter_output_stays_in_bounds(void **state)
{
	(void)state;
	damage_filter_output(4096, 4000);
	damage_filter_output(65536, 400);
}

static void scratch_is_the_frame_and_208_kib(void **state)
{
	(void)state;
	assert_in_range(codec_scratch_bytes(BMC_FRAME), BMC_FRAME, BMC_FRAME + 208 * KIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_short_length_round_trips),
		cmocka_unit_test(damaged_and_shifted_traces_round_trip),
		cmocka_unit_test(noise_is_stored_as_it_is),
		cmocka_unit_test(repeated_blocks_lose_nothing_to_the_filter),
		cmocka_unit_test(a_shifted_copy_loses_nothing_to_the_filter),
		cmocka_unit_test(formatted_coresight_shrinks_more_than_with_lz4),
		cmocka_unit_test(busy_links_shrink_far_more_than_with_lz4),
		cmocka_unit_test(wrong_ids_and_lengths_are_refused),
		cmocka_unit_test(malformed_filter_output_stays_in_bounds),
		cmocka_unit_test(scratch_is_the_frame_and_208_kib),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
