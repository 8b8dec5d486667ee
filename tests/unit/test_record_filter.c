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
#include "proto/codec/record_filter.h"
#include "proto/perf/perf_abi.h"
#include "tests/helpers/unit/draw.h"

#define FRAME	CODEC_MAX_RAW_BYTES
#define WORD	sizeof(uint64_t)
#define TIME_AT (4 * WORD)

/* Synthetic records. Each word but the identifier and the time is noise once in `calm`. */
struct storm {
	unsigned int kinds, most_words, calm, gap_bits;
};

static uint8_t data[FRAME], plain[LZ4_COMPRESSBOUND(FRAME)];
static struct record_filter filter;
static uint64_t seed = 1;

/* Every fifth kind is no sample, and has its time near its end. The last record is cut. */
static void fill(struct storm storm, size_t bytes)
{
	struct packer packer = packer_over(data, sizeof(data));
	uint64_t time = (uint64_t)1 << 40;

	for (uint64_t n = 0; packer.bytes < bytes; n++) {
		uint64_t kind = n % storm.kinds;
		size_t size = WORD * (storm.most_words - kind * 3 % storm.most_words);
		bool sample = kind % 5 != 4;

		time += draw_bits(&seed, storm.gap_bits);
		put_u64(&packer,
			(uint64_t)size << 48 | (sample ? PERF_RECORD_SAMPLE : PERF_RECORD_AUX));
		for (size_t at = WORD; at < size; at += WORD) {
			if (at == (sample ? TIME_AT : size - 3 * WORD))
				put_u64(&packer, time);
			else
				put_u64(&packer, at == WORD || draw(&seed, storm.calm)
							 ? kind + at
							 : draw_bits(&seed, 64));
		}
	}
}

/* Buffers have their exact size, so that ASan sees any step past the end. */
static int unfilter(struct span filtered, size_t raw_bytes, bool compare)
{
	uint8_t *copy = malloc(filtered.bytes), *raw = malloc(raw_bytes);
	int error;

	filtered.data = memcpy(copy, filtered.data, filtered.bytes);
	error = record_filter_decode(&filter, filtered, raw, raw_bytes);
	if (!error && compare)
		assert_int_equal(memcmp(raw, data, raw_bytes), 0);
	free(raw);
	free(copy);
	return error;
}

/* Returns the stored bytes over what lz4 alone gives, in percent. */
static size_t round_trip(size_t bytes, uint8_t *codec)
{
	uint8_t *scratch = malloc(codec_scratch_bytes(bytes)), *out = malloc(bytes);
	uint8_t *raw = memcpy(malloc(bytes), data, bytes);
	size_t lz4_bytes = (size_t)LZ4_compress_default((char *)data, (char *)plain, (int)bytes,
							sizeof(plain));
	struct span stored = { out, codec_encode(scratch, CODEC_HINT_PERF_RECORDS,
						 (struct span){ raw, bytes }, out, codec) };

	assert_in_range(stored.bytes, 0, MIN(bytes, MAX(lz4_bytes, bytes / 10)));
	memset(raw, 0, bytes);
	assert_int_equal(codec_decode(scratch, *codec, stored, raw, bytes), 0);
	assert_int_equal(memcmp(raw, data, bytes), 0);
	free(raw);
	free(out);
	free(scratch);
	return 100 * stored.bytes / lz4_bytes;
}

static void a_storm_takes_half_of_what_lz4_needs(void **state)
{
	uint8_t codec;

	(void)state;
	fill((struct storm){ 4, 18, 1000, 10 }, FRAME);
	assert_in_range(round_trip(FRAME, &codec), 1, 50);
	assert_int_equal(codec, CODEC_RECORDS);
}

static void any_records_and_any_damage_round_trip(void **state)
{
	static const unsigned int most_words[] = { 1, 2, 5, 16, 17, 33, 100, 8191 };
	unsigned int filtered = 0;

	(void)state;
	for (unsigned int round = 0; round < 1000; round++) {
		size_t bytes = 1 + draw(&seed, round % 25 ? 6000 : FRAME);
		struct storm storm = { .kinds = 1 + draw(&seed, round % 3 ? 6 : 700),
				       .most_words = most_words[round % ARRAY_SIZE(most_words)],
				       .calm = 1u << draw(&seed, 8),
				       .gap_bits = 1 + draw(&seed, 64) };
		uint8_t codec;

		fill(storm, bytes);
		for (uint64_t flips = draw(&seed, 4); flips; flips--)
			fill_noise(&seed, data + draw(&seed, bytes), 1);
		round_trip(bytes, &codec);
		filtered += codec == CODEC_RECORDS;
	}
	assert_in_range(filtered, 200, 1000);
}

static void every_size_of_step_in_time_round_trips(void **state)
{
	enum {
		SIZE = 64,
		STEADY = 20,
		BYTES = 40 * SIZE
	};
	static uint8_t out[BYTES], spare[BYTES];

	(void)state;
	for (unsigned int step = 0; step < 2 * 64; step++) {
		uint8_t *time = data + (size_t)STEADY * SIZE + TIME_AT;
		uint64_t jump = (uint64_t)1 << step / 2;
		struct span filtered = { out, 0 };

		fill((struct storm){ 1, SIZE / WORD, UINT32_MAX, 4 }, BYTES);
		store_le64(time, load_le64(time) + (step % 2 ? jump : -jump));
		filtered.bytes =
			record_filter_encode(&filter, (struct span){ data, BYTES }, out, spare);
		assert_int_equal(unfilter(filtered, BYTES, true), 0);
	}
}

static void damaged_filtered_bytes_stay_in_bounds(void **state)
{
	enum {
		BYTES = 3000
	};
	static uint8_t out[BYTES], spare[BYTES];
	struct span filtered = { out, 0 };

	(void)state;
	fill((struct storm){ 5, 21, 20, 12 }, BYTES);
	filtered.bytes = record_filter_encode(&filter, (struct span){ data, BYTES }, out, spare);
	assert_int_equal(unfilter(filtered, BYTES, true), 0);
	for (size_t bytes = 0; bytes < BYTES; bytes++)
		assert_int_equal(unfilter(filtered, bytes, false), -EBADMSG);
	for (size_t at = 0; at < filtered.bytes; at++) {
		assert_int_equal(unfilter((struct span){ out, at }, BYTES, false), -EBADMSG);
		for (unsigned int bit = 0; bit < 8; bit++) {
			int error;

			out[at] ^= (uint8_t)(1u << bit);
			error = unfilter(filtered, BYTES, false);
			assert_true(!error || error == -EBADMSG);
			out[at] ^= (uint8_t)(1u << bit);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_storm_takes_half_of_what_lz4_needs),
		cmocka_unit_test(any_records_and_any_damage_round_trip),
		cmocka_unit_test(every_size_of_step_in_time_round_trips),
		cmocka_unit_test(damaged_filtered_bytes_stay_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
