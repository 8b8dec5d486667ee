// SPDX-License-Identifier: MIT
#include "agent/desk/base/tally.h"

#include <stdlib.h>

#include "proto/base/text.h"

#define SLOTS_PER_ROW 2
#define FNV_PRIME     16777619u

bool tally_init(struct tally *tally, size_t most_rows)
{
	tally->most_rows = most_rows;
	tally->rows = calloc(most_rows + 1, sizeof(*tally->rows));
	tally->slots = calloc(most_rows * SLOTS_PER_ROW, sizeof(*tally->slots));
	return tally->rows && tally->slots;
}

void tally_free(struct tally *tally)
{
	free(tally->rows);
	free(tally->slots);
}

static uint32_t hash_text(uint32_t hash, const char *text, size_t size)
{
	for (; *text && --size; text++)
		hash = (hash ^ (uint8_t)*text) * FNV_PRIME;
	return hash;
}

struct tally_row *tally_row(struct tally *tally, const char *group, const char *name)
{
	size_t mask = tally->most_rows * SLOTS_PER_ROW - 1;
	struct tally_row *row;
	size_t at = hash_text(hash_text(0, group, sizeof(row->group)), name, sizeof(row->name));

	for (; tally->slots[at & mask]; at++) {
		row = &tally->rows[tally->slots[at & mask] - 1];
		if (!strncmp(row->name, name, sizeof(row->name) - 1) &&
		    !strncmp(row->group, group, sizeof(row->group) - 1))
			return row;
	}
	if (tally_overflowed(tally))
		return &tally->rows[tally->most_rows];
	row = &tally->rows[tally->count];
	row->index = tally->count++;
	if (tally_overflowed(tally))
		group = name = TALLY_REST;
	else
		tally->slots[at & mask] = (uint16_t)tally->count;
	text_copy(row->group, sizeof(row->group), group);
	text_copy(row->name, sizeof(row->name), name);
	return row;
}

static int compare_rows(const void *left, const void *right)
{
	const struct tally_row *a = left, *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

void tally_sort(struct tally *tally)
{
	qsort(tally->rows, tally->count, sizeof(*tally->rows), compare_rows);
}
