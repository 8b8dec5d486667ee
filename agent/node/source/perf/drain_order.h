/* SPDX-License-Identifier: MIT */
/*
 * The order in which the buffers are drained, which matters to a flight recorder.
 *
 * A trigger fires when its hit reaches the recorder. All that is older goes first and all that is
 * newer after it, on whichever CPU, so that the hit's place in the ring divides the two. A trace
 * carries no time that we could read, so all that a tracer has delivered counts as older.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_DRAIN_ORDER_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_DRAIN_ORDER_H

#include "agent/node/source/perf/buffer_set.h"

struct drain {
	const struct plan *plan;
	struct buffer_set *set;
	struct recorder *recorder;
	uint8_t *scratch; /* The recorder's piece_bytes. */
};

/* The time of the oldest hit that waits and would fire a trigger, or CLOCK_NEVER. */
uint64_t drain_next_trigger_ns(const struct drain *drain);
/* Drains every buffer as far as until_ns, which may be CLOCK_NEVER. */
void drain_in_order(const struct drain *drain, uint64_t until_ns);

#endif
