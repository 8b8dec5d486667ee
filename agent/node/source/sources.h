/* SPDX-License-Identifier: MIT */
/* All the sources of one run, driven as one. source.h says what each operation does. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_SOURCES_H
#define AUXTAP_AGENT_NODE_SOURCE_SOURCES_H

#include "agent/node/source/source.h"
#include "platform/perf/perf_clock.h"

/* Start from all zeros. */
struct sources {
	struct source each[MAX_SOURCES];
	size_t count;
	bool is_live; /* Its data bears the time at which it happened, and waits to be drained. */
	struct perf_clock clock;
	int clock_id; /* Of the clock that -k chose, or 0. */
	uint64_t measure_at_ns;
	struct recorder *recorder;

	/* The sums of the sources' own. */
	size_t poll_count, trace_count, wanted_workers, names_bytes;
	unsigned int needs;
};

/* The cost of the sources that this setup asks for. */
enum status sources_estimate(const struct source_setup *setup, struct source_cost *cost);
/* Opens them. Close them whatever it returns. */
enum status sources_open(struct sources *sources, struct source_setup setup);
void sources_close(struct sources *sources);
/* Puts the recorder on the clock of the samples. */
void sources_set_clock(const struct sources *sources, struct recorder *recorder);

enum status sources_start(struct sources *sources, struct recorder *recorder);
uint64_t sources_arm(struct sources *sources, struct pollfd *polls);
enum status sources_demand(struct sources *sources);
/* These three keep what is older than a trigger ahead of it, whichever source has either. */
enum status sources_drain(struct sources *sources, const struct pollfd *polls);
enum status sources_flush(struct sources *sources, uint64_t until_ns);
enum status sources_stop(struct sources *sources);

/* Whether any of them has, or does. */
bool sources_finished(const struct sources *sources);
bool sources_want_room(const struct sources *sources);

#endif
