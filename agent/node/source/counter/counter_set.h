/* SPDX-License-Identifier: MIT */
/* The open counters of a plan, and their running totals. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_COUNTER_COUNTER_SET_H
#define AUXTAP_AGENT_NODE_SOURCE_COUNTER_COUNTER_SET_H

#include "agent/node/plan/event.h"
#include "proto/format/counter.h"

#define COUNTER_SET_MAX_HANDLES (1 << 18)

/* One counter on one CPU or thread. The members of a group follow their leader. */
struct counter_handle {
	const struct event *event;
	int cpu, tid, fd;
	size_t group_size;	       /* For a leader, with itself. 0 for a member. */
	struct perf_count last;	       /* As the kernel last gave it. */
	struct counter_reading *total; /* The threads of a counter share theirs. */
	uint64_t seen_ns;	       /* When a leader was last known to count. */
	uint64_t failing_since_ns;     /* When its reads began to fail, or 0. */
	bool has_gap;		       /* That failure has been listed. */
};

struct counter_set {
	const struct plan *plan;
	struct counter_handle *handles;
	struct counter_reading *totals;
	size_t handle_count, total_count;
};

#define for_each_counter_group(leader, set)                               \
	for (struct counter_handle *leader = (set)->handles;              \
	     (leader) && (leader) < (set)->handles + (set)->handle_count; \
	     (leader) += (leader)->group_size)

/* Opens nothing. Free the set whatever it returns. */
enum status counter_set_build(struct counter_set *set, const struct plan *counters);
size_t counter_set_bytes(const struct counter_set *set);
/* Builds and opens a set that is all zeros. Free it whatever it returns. */
enum status counter_set_open(struct counter_set *set, const struct plan *counters);
void counter_set_free(struct counter_set *set);

/*
 * Adds what a group has counted to its totals. Returns 0, -ENODEV if it has stopped for good, or
 * another error, after which the next read makes up for this one.
 */
int counter_group_read(struct counter_handle *leader);
/* Opens and starts a group that has stopped. Returns 0, or an error with the group closed. */
int counter_group_restart(struct counter_handle *leader);

#endif
