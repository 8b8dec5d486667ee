/* SPDX-License-Identifier: MIT */
/*
 * Reads the clock that the kernel stamps samples with, which no system call offers. Choosing
 * another with use_clockid would cost Intel PT its time conversion.
 */
#ifndef AUXTAP_PLATFORM_PERF_PERF_CLOCK_H
#define AUXTAP_PLATFORM_PERF_PERF_CLOCK_H

#include "platform/perf/perf_event.h"

#define PERF_CLOCK_PAGES 2 /* That it maps: the control page, and one for records. */

struct perf_clock {
	int fd;
	struct perf_map map;
	uint64_t offset_ns; /* Added to clock_steady_ns(), modulo 2^64. */
};

/* For the calling thread. Fails where perf events are not allowed at all. */
int perf_clock_open(struct perf_clock *clock);
/* Measures the offset again: the two clocks drift apart by some parts in a million. */
void perf_clock_measure(struct perf_clock *clock);
void perf_clock_close(struct perf_clock *clock);

#endif
