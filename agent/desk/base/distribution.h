/* SPDX-License-Identifier: MIT */
/*
 * Percentiles in at most 64 KiB. They are exact up to DISTRIBUTION_MAX_VALUES different values.
 * Past that, neighbours are counted together under the largest of them.
 */
#ifndef AUXTAP_AGENT_DESK_BASE_DISTRIBUTION_H
#define AUXTAP_AGENT_DESK_BASE_DISTRIBUTION_H

#include "agent/base/json.h"

#define DISTRIBUTION_MAX_VALUES 3072

struct distribution_slot {
	uint64_t value, count;
};

/* Start from all zeros. */
struct distribution {
	uint64_t count, min, max;
	double sum;
	struct distribution_slot *slots;
	size_t capacity, used;
	/* Of the 64 that tell values apart, counted from the leading one. */
	unsigned int lost_bits;
	bool sorted;
};

struct percentiles {
	uint64_t p50, p90, p99, p999; /* By nearest rank. */
};

bool distribution_add_anew(struct distribution *distribution, uint64_t value);

/* Returns false if memory runs out. A small value seen before is mostly in its own slot. */
static inline bool distribution_add(struct distribution *distribution, uint64_t value)
{
	if (!value || value >= distribution->capacity || distribution->slots[value].value != value)
		return distribution_add_anew(distribution, value);
	distribution->slots[value].count++;
	distribution->count++;
	distribution->sum += (double)(uint32_t)value;
	return true;
}

/* No value may be added after these two. */
struct percentiles distribution_percentiles(struct distribution *distribution);
/* null if it is empty, or count, min, p50, p90, p99, p999, max, mean, exact and histogram. */
void distribution_write_json(struct distribution *distribution, struct json *json, const char *key);
/* Only the figures, each times scale. */
void distribution_write_scaled_json(struct distribution *distribution, struct json *json,
				    const char *key, double scale);

void distribution_free(struct distribution *distribution);

#endif
