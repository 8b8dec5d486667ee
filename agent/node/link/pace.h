/* SPDX-License-Identifier: MIT */
/* Spreads writes so that they keep to a rate. */
#ifndef AUXTAP_AGENT_NODE_LINK_PACE_H
#define AUXTAP_AGENT_NODE_LINK_PACE_H

#include "proto/base/text.h"

#define PACE_WRITES_PER_S 10

struct pace {
	uint64_t rate;	 /* Bytes a second, or 0 for no limit. */
	uint64_t due_ns; /* Of the next write. */
};

/* How much of this to write at once. Small steps let the peer hear from us at any rate. */
static inline size_t pace_step(const struct pace *pace, size_t bytes)
{
	return pace->rate ? (size_t)MIN(bytes, pace->rate / PACE_WRITES_PER_S + 1) : bytes;
}

/*
 * Returns the time that the bytes take. Time lost to a late wake-up is made up for, but time spent
 * idle earns no burst.
 */
static inline uint64_t pace_spend(struct pace *pace, size_t bytes, uint64_t now_ns)
{
	uint64_t slack_ns = MIN(now_ns, NS_PER_S / PACE_WRITES_PER_S);
	uint64_t cost_ns = pace->rate ? bytes * NS_PER_S / pace->rate : 0;

	pace->due_ns = MAX(pace->due_ns, now_ns - slack_ns) + cost_ns;
	return cost_ns;
}

#endif
