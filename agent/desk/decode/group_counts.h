/* SPDX-License-Identifier: MIT */
/*
 * In a group that only its leader samples, as in perf's "{cycles,instructions}:S", each sample
 * holds the running totals of all the members. This tells how much each has counted since the last.
 */
#ifndef AUXTAP_AGENT_DESK_DECODE_GROUP_COUNTS_H
#define AUXTAP_AGENT_DESK_DECODE_GROUP_COUNTS_H

#include "agent/desk/base/keyed_rows.h"
#include "proto/perf/perf_sample.h"

#define MOST_GROUP_TOTALS ((uint32_t)1 << 22)

struct group_total {
	uint64_t key, total;
};

struct group_walk {
	struct keyed_rows *totals; /* Of struct group_total. */
	struct cursor members;
	bool has_lost;
	uint32_t thread; /* 0 unless each thread has totals of its own. */
};

struct group_member {
	uint64_t id, total;
	uint64_t key;		 /* Its total follows on from the last one with this key. */
	const uint8_t *total_at; /* In the sample. */
};

/* A total that fell is that of a new thread with an old one's id. */
static inline uint64_t group_rise(uint64_t last_total, uint64_t total)
{
	return total >= last_total ? total - last_total : total;
}

/* These walk the totals as they are, the leader's too. */
struct group_walk group_walk_with_leader(const struct perf_attr *attr,
					 const struct perf_sample *sample);
bool group_next_member(struct group_walk *walk, struct group_member *member);

/* The walk is empty if the sample holds no group. */
struct group_walk group_walk_over(struct keyed_rows *totals, const struct perf_attr *attr,
				  const struct perf_sample *sample);
/* Gives the next member's id and its rise. It skips the leader, and those that have not risen. */
bool group_next_rise(struct group_walk *walk, uint64_t *id, uint64_t *rise);

#endif
