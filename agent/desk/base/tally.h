/* SPDX-License-Identifier: MIT */
/* Counts by name, in a bounded number of rows. */
#ifndef AUXTAP_AGENT_DESK_BASE_TALLY_H
#define AUXTAP_AGENT_DESK_BASE_TALLY_H

#include "proto/base/bytes.h"

#define TALLY_REST "other"

struct tally_row {
	char group[32], name[128]; /* Together they are the key. Longer ones are cut. */
	uint64_t count;
	/*
	 * This numbers the rows in the order in which they were added. Sorting does not change it.
	 */
	size_t index;
};

/* Once most_rows rows exist, all further names share one extra row, named TALLY_REST. */
struct tally {
	struct tally_row *rows;
	uint16_t *slots; /* A hash table of indices, from 1. */
	size_t count, most_rows;
};

/* most_rows is a power of two below 2^15. Returns false if memory runs out. Free it either way. */
bool tally_init(struct tally *tally, size_t most_rows);
void tally_free(struct tally *tally);

/* Finds or adds a row, and leaves its count to the caller. */
struct tally_row *tally_row(struct tally *tally, const char *group, const char *name);
/* Sorts the rows by count, largest first. No row may be looked up afterwards. */
void tally_sort(struct tally *tally);

static inline bool tally_overflowed(const struct tally *tally)
{
	return tally->count > tally->most_rows;
}

#endif
