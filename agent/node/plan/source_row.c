// SPDX-License-Identifier: MIT
#include "agent/node/plan/source_row.h"

#include "agent/base/board_rows.h"
#include "board.h"

#define DECLARE(name) extern const struct source_row name##_source;
#define ADDRESS(name) &name##_source,

BOARD_SOURCES(DECLARE)
const struct source_row *const source_rows[] = { BOARD_SOURCES(ADDRESS) NULL };

_Static_assert(ARRAY_SIZE(source_rows) - 1 <= MAX_SOURCES, "a run has room for every source");

const struct source_row *source_row_named(const char *name)
{
	for_each_source_row(row)
		if (row->name && !strcmp(row->name, name))
			return row;
	return NULL;
}

const struct counting *source_counting(void)
{
	if (!BOARD_HAS_COUNTERS)
		return NULL;
	for_each_source_row(row)
		if (row->counting)
			return row->counting;
	return NULL;
}

bool source_is_chosen(const struct source_choice *choice, const struct source_row *row)
{
	for (size_t i = 0; i < choice->count; i++)
		if (choice->rows[i] == row)
			return true;
	return false;
}

void source_choose(struct source_choice *choice, const struct source_row *row)
{
	if (!source_is_chosen(choice, row))
		choice->rows[choice->count++] = row;
}
