// SPDX-License-Identifier: MIT
#include "platform/base/clock.h"

#include <time.h>

#include "proto/base/text.h"

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t clock_steady_ns(void)
{
	return read_clock(CLOCK_MONOTONIC_RAW);
}

/* If the thread was preempted between its readings of the clocks, it reads them again. */
uint64_t clock_offset_ns(int clock_id)
{
	uint64_t before_ns, other_ns, took_ns;

	do {
		before_ns = clock_steady_ns();
		other_ns = read_clock(clock_id);
		took_ns = clock_steady_ns() - before_ns;
	} while (took_ns > NS_PER_MS);
	return other_ns - (before_ns + took_ns / 2);
}

uint64_t clock_cpu_ns(void)
{
	return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

uint64_t clock_wall_ns(void)
{
	return read_clock(CLOCK_REALTIME);
}

/*
 * CLOCK_MONOTONIC is slewed along with the wall clock, so their difference changes only at a step.
 * If the thread was preempted between the readings, it reads them again.
 */
uint64_t clock_boot_wall_ns(void)
{
	uint64_t up_ns, wall_ns;

	do {
		up_ns = read_clock(CLOCK_MONOTONIC);
		wall_ns = clock_wall_ns();
	} while (read_clock(CLOCK_MONOTONIC) - up_ns > NS_PER_MS);
	return wall_ns - up_ns;
}

uint64_t clock_build_s(void)
{
	return AUXTAP_BUILD_TIME;
}

bool clock_is_unset(void)
{
	return clock_wall_ns() / NS_PER_S < clock_build_s();
}
