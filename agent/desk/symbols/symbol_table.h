/* SPDX-License-Identifier: MIT */
/* The symbols of one binary, by address. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_SYMBOL_TABLE_H
#define AUXTAP_AGENT_DESK_SYMBOLS_SYMBOL_TABLE_H

#include "agent/desk/symbols/code_place.h"

#define MOST_SYMBOLS	 ((size_t)1 << 24) /* In one binary. */
#define SYMBOL_NAME_SIZE 4096		   /* A longer name is cut. */

struct symbol {
	uint64_t start;
	const char *name; /* Borrowed, and with no NUL after it. */
	uint64_t rank;	  /* Of those with one start, the highest stays. */
	uint32_t bytes;
	uint32_t function; /* Its function's number plus one, once an address has met it. */
	uint16_t name_bytes;
	bool is_stub; /* It is the PLT's entry for the function of this name. */
	bool is_open; /* Its size is not known: it ends at the next symbol, if that comes sooner. */
};

/* Start from all zeros. */
struct symbol_table {
	struct symbol *symbols;
	size_t count;
	bool out_of_memory;
};

/* The name is borrowed. */
struct symbol symbol_named(struct span name, uint64_t start, uint64_t bytes, uint64_t rank);

void symbol_table_add(struct symbol_table *table, struct symbol symbol);
/* Call it after the last symbol is added. */
void symbol_table_sort(struct symbol_table *table);
/* How many symbols start at the address or below it. */
size_t symbol_table_count_up_to(const struct symbol_table *table, uint64_t address);
/* Returns NULL if the address lies within none. */
struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);

#endif
