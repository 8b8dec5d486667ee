// SPDX-License-Identifier: MIT
/*
 * The flight recorder through 12,500 seeded schedules: see tests/helpers/simulation/world.h.
 * With SEED=N in the environment it plays that one alone, and tells what happens. With RULE=TEXT
 * it checks only that rule of check.c, as test_flight_mutants.py needs.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

#include "tests/helpers/simulation/world.h"

#define SCHEDULES    10000
#define RESETS_SHARE 4 /* This fraction of that many again have a mirror, and resets. */

/* How many captures there were of each kind that the rules are about. */
struct coverage {
	unsigned int windows, with_gaps, cut_short, overwritten, by_silence, from_ring_files;
	unsigned int by_reset, by_remote, busy;
};

static void add_coverage(struct coverage *coverage)
{
	for (size_t i = 0; i < world.outcome.capture_count; i++) {
		const struct stored_capture *capture = &world.outcome.captures[i];

		coverage->windows += capture->offered_ns && capture->end_ns;
		coverage->with_gaps += capture->listed_records != 0;
		coverage->cut_short += capture->is_cut_short;
		coverage->overwritten += capture->identity.first_seq != 0;
		coverage->by_remote += capture->by_remote;
		coverage->by_silence += capture->by_silence;
		coverage->from_ring_files +=
			!world.schedule.has_mirror && !capture->offered_ns && capture->frames;
		coverage->by_reset += capture->by_reset;
	}
	for (size_t i = 0; i < world.outcome.request_count; i++)
		coverage->busy += world.outcome.requests[i].is_busy;
}

static void play(uint64_t seed)
{
	world_run(seed);
	if (outcome_check(&world.outcome, &world.schedule, getenv("RULE")))
		fail_msg("SEED=%llu breaks the rules above", (unsigned long long)seed);
}

static void each_sample_is_stored_once_or_listed_or_was_history(void **state)
{
	const char *chosen = getenv("SEED");
	struct coverage coverage = { 0 };

	(void)state;
	if (chosen) {
		world.is_verbose = true;
		play(strtoull(chosen, NULL, 10));
		return;
	}
	for (uint64_t seed = 0; seed < SCHEDULES; seed++) {
		play(seed);
		add_coverage(&coverage);
		if (seed % RESETS_SHARE)
			continue;
		play(FIRST_SEED_WITH_RESETS + seed / RESETS_SHARE);
		add_coverage(&coverage);
	}
	print_message("%u windows, %u after resets, and %u captures from ring files\n",
		      coverage.windows, coverage.by_reset, coverage.from_ring_files);
	assert_true(coverage.windows > SCHEDULES);
	assert_true(coverage.with_gaps > SCHEDULES / 50);
	assert_true(coverage.cut_short > SCHEDULES / 50);
	assert_true(coverage.overwritten > SCHEDULES / 50);
	assert_true(coverage.by_silence > SCHEDULES / 50);
	assert_true(coverage.by_remote > SCHEDULES / 50);
	assert_true(coverage.busy > SCHEDULES / 50);
	assert_true(coverage.by_reset > SCHEDULES / 50);
	assert_true(coverage.from_ring_files > SCHEDULES / 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_sample_is_stored_once_or_listed_or_was_history),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
