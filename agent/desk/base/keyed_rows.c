// SPDX-License-Identifier: MIT
#include "agent/desk/base/keyed_rows.h"

#include <stdlib.h>

#define FIRST_SLOTS  64
#define GOLDEN_RATIO 0x9e3779b97f4a7c15

static uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 32) * GOLDEN_RATIO;
	return value ^ value >> 32;
}

static uint64_t *row_at(const struct keyed_rows *table, size_t index)
{
	return (void *)((uint8_t *)table->rows + index * table->row_bytes);
}

/* The slot that has the key, or the free one where it belongs. */
static uint32_t *slot_of(const struct keyed_rows *table, uint64_t key)
{
	size_t mask = table->slot_count - 1, at = (size_t)mix(key) & mask;

	while (table->slots[at] && *row_at(table, table->slots[at] - 1) != key)
		at = (at + 1) & mask;
	return &table->slots[at];
}

void *keyed_rows_find(const struct keyed_rows *table, uint64_t key)
{
	uint32_t number = table->count ? *slot_of(table, key) : 0;

	return number ? row_at(table, number - 1) : NULL;
}

static bool grow(struct keyed_rows *table)
{
	size_t slot_count = MAX(2 * table->slot_count, FIRST_SLOTS);
	uint32_t *slots = calloc(slot_count, sizeof(*slots));
	void *rows = slots ? reallocarray(table->rows, slot_count / 2, table->row_bytes) : NULL;

	if (!rows) {
		free(slots);
		table->out_of_memory = true;
		return false;
	}
	free(table->slots);
	table->rows = rows;
	table->slots = slots;
	table->slot_count = slot_count;
	for (uint32_t i = 0; i < table->count; i++)
		*slot_of(table, *row_at(table, i)) = i + 1;
	return true;
}

void *keyed_rows_get(struct keyed_rows *table, uint64_t key)
{
	uint64_t *row = keyed_rows_find(table, key);

	if (row)
		return row;
	table->overflowed |= table->count == table->most_rows;
	if (table->overflowed || (table->count == table->slot_count / 2 && !grow(table)))
		return NULL;
	row = memset(row_at(table, table->count), 0, table->row_bytes);
	*row = key;
	*slot_of(table, key) = ++table->count;
	return row;
}

void keyed_rows_free(struct keyed_rows *table)
{
	free(table->rows);
	free(table->slots);
}

uint64_t key_of_text(const char *text)
{
	uint64_t key = 0;

	while (*text)
		key = mix(key + (uint8_t)*text++);
	return key;
}
