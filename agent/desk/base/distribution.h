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
	/*
	 * Values count as equal if they agree in their first 64 - lost_bits bits, counted from the
	 * highest bit that is set.
	 */
	unsigned int lost_bits;
	bool sorted;
};

struct percentiles {
	uint64_t p50, p90, p99, p999; /* By nearest rank. */
};

bool distribution_add_slow_path(struct distribution *distribution, uint64_t value);

/*
 * Returns false if memory runs out. This is the fast path for a small value that has been seen
 * before, which usually lies in the slot with its own index.
 */
static inline bool distribution_add(struct distribution *distribution, uint64_t value)
{
	if (!value || value >= distribution->capacity || distribution->slots[value].value != value)
		return distribution_add_slow_path(distribution, value);
	distribution->slots[value].count++;
	distribution->count++;
	distribution->sum += (double)(uint32_t)value;
	return true;
}

/* This and the functions below sort the slots, so no value may be added afterwards. */
struct percentiles distribution_percentiles(struct distribution *distribution);
/*
 * Writes count, min, p50, p90, p99, p999, max, mean, exact and histogram, or null if it is empty.
 */
void distribution_write_json(struct distribution *distribution, struct json *json, const char *key);
/* Writes the same without exact and histogram, and multiplies all but count by scale. */
void distribution_write_scaled_json(struct distribution *distribution, struct json *json,
				    const char *key, double scale);

void distribution_free(struct distribution *distribution);

#endif
