// SPDX-License-Identifier: MIT
/* The counters that keep a report's memory fixed, against exact counts. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "agent/desk/analyses/pcie/page_tally.h"
#include "agent/desk/base/distribution.h"
#include "proto/pcie/ptt_clock.h"
#include "proto/pcie/tlp_text.h"
#include "tests/helpers/unit/draw.h"

#include <cmocka.h>

static int rising(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void percentiles_are_exact_or_within_two_percent(void **state)
{
	static uint64_t values[50000];
	uint64_t seed = 1;

	(void)state;
	for (unsigned int bits = 1; bits <= 40; bits += 5) {
		struct distribution distribution = { 0 };
		struct percentiles at;

		for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
			values[i] = draw_bits(&seed, bits - draw(&seed, bits));
			assert_true(distribution_add(&distribution, values[i]));
		}
		qsort(values, ARRAY_SIZE(values), sizeof(*values), rising);
		at = distribution_percentiles(&distribution);
		assert_int_equal(!distribution.lost_bits, bits <= 11);
		assert_in_range(at.p50, values[24999],
				values[24999] + (bits > 11) * values[24999] / 50);
		assert_in_range(at.p99, values[49499],
				values[49499] + (bits > 11) * values[49499] / 50);
		assert_int_equal(distribution.max, values[49999]);
		distribution_free(&distribution);
	}
}

static void touch(struct page_tally *tally, uint64_t page)
{
	struct page_count *count = page_tally_find(tally, 1, page);

	if (count) {
		count->tlps++;
		count->credit++;
	}
}

static void a_page_that_turns_hot_late_outlives_a_crowd(void **state)
{
	struct page_tally *tally = calloc(1, sizeof(*tally));
	uint64_t seed = 2;

	(void)state;
	for (size_t i = 0; i < 600000; i++) {
		touch(tally, draw_bits(&seed, 44));
		if (i == 60000)
			assert_false(tally->crowded);
		if (i >= 400000 && i % 100 == 0)
			touch(tally, 7);
	}
	assert_true(tally->crowded);
	assert_in_range(page_tally_find(tally, 1, 7)->tlps, 1990, 2000);
	free(tally);
}

static enum ptt_clock_kind kind_of(const uint32_t *pattern, size_t length, bool running)
{
	uint8_t entries[256][PTT_NARROW] = { 0 };
	struct ptt_clock clock;
	uint32_t now = 0;

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		now = running * now + pattern[i % length];
		store_le32(entries[i], now & NARROW_TIME_MASK);
	}
	ptt_clock_start(&clock, PTT_CLOCK_UNKNOWN, (struct span){ *entries, sizeof(entries) },
			PTT_NARROW);
	return clock.kind;
}

static void the_kind_of_clock_is_told_from_regular_traffic_too(void **state)
{
	static const uint32_t patterns[][4] = { { 2, 2, 2, 2 },
						{ 2, 10, 34, 90 },
						{ 0, 0, 0, 1 },
						{ 2, 700, 2, 700 },
						{ 9, 8, 7, 6 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		assert_int_equal(kind_of(patterns[i], 4, false), PTT_CLOCK_DELTA);
		assert_int_equal(kind_of(patterns[i], 4, true), PTT_CLOCK_COUNT);
	}
}

static void no_header_spells_more_than_its_bound(void **state)
{
	char *text = malloc(TLP_FIELDS_BYTES);
	uint64_t seed = 3;

	(void)state;
	for (uint32_t i = 0; i < 100 * TLP_CODES; i++) {
		uint32_t words[TLP_WORDS + 1];
		struct tlp tlp;

		for (size_t j = 0; j < ARRAY_SIZE(words); j++) {
			words[j] = draw(&seed, DRAW_ANY);
			words[j] |= draw(&seed, DRAW_ANY); /* Mostly ones. */
		}
		words[0] = words[0] >> 8 | i << TLP_CODE_SHIFT;
		tlp = tlp_from_words(words, i % 3 ? words[TLP_WORDS] : 0x91ffffff);
		assert_in_range(tlp_spell_fields(text, &tlp) - text, 1, TLP_FIELDS_BYTES - 1);
	}
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_exact_or_within_two_percent),
		cmocka_unit_test(a_page_that_turns_hot_late_outlives_a_crowd),
		cmocka_unit_test(the_kind_of_clock_is_told_from_regular_traffic_too),
		cmocka_unit_test(no_header_spells_more_than_its_bound),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
