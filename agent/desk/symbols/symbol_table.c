// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/symbol_table.h"

#include <stdlib.h>

#include "agent/base/array.h"

struct symbol symbol_named(struct span name, uint64_t start, uint64_t bytes, uint64_t rank)
{
	return (struct symbol){ .start = start,
				.name = (const char *)name.data,
				.name_bytes = (uint16_t)MIN(name.bytes, SYMBOL_NAME_SIZE - 1),
				.bytes = (uint32_t)MIN(bytes, UINT32_MAX),
				.rank = rank };
}

void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
	struct symbol *symbols;

	if (table->count == MOST_SYMBOLS)
		return;
	symbols = array_with_room(table->symbols, table->count, sizeof(*symbols));
	table->out_of_memory |= !symbols;
	if (!symbols)
		return;
	table->symbols = symbols;
	symbols[table->count++] = symbol;
}

static int by_start_and_rank(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

static bool holds(const struct symbol *symbol, uint64_t address)
{
	return address - symbol->start < symbol->bytes;
}

void symbol_table_sort(struct symbol_table *table)
{
	struct symbol *symbols = table->symbols;
	size_t kept = 0;

	if (table->count)
		qsort(symbols, table->count, sizeof(*symbols), by_start_and_rank);
	for (size_t i = 0; i < table->count; i++) {
		const struct symbol *last = kept ? &symbols[kept - 1] : NULL;

		if (i + 1 < table->count && symbols[i + 1].start == symbols[i].start)
			continue;
		/* A label within a function does not end the function. */
		if (symbols[i].is_open && last && !last->is_open && holds(last, symbols[i].start))
			continue;
		symbols[kept++] = symbols[i];
	}
	table->count = kept;
}

size_t symbol_table_count_up_to(const struct symbol_table *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	size_t count = symbol_table_count_up_to(table, address);

	return count && holds(&table->symbols[count - 1], address) ? &table->symbols[count - 1]
								   : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
	free(table->symbols);
	*table = (struct symbol_table){ 0 };
}
