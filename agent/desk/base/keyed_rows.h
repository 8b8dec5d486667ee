/* SPDX-License-Identifier: MIT */
/* A list of rows that grows, in which a row is found at once by its key. None is ever removed. */
#ifndef AUXTAP_AGENT_DESK_BASE_KEYED_ROWS_H
#define AUXTAP_AGENT_DESK_BASE_KEYED_ROWS_H

#include "proto/base/bytes.h"

/* Start with KEYED_ROWS(). A row is a struct whose first member is its key, a uint64_t. */
struct keyed_rows {
	size_t row_bytes;
	uint32_t most_rows;
	void *rows; /* In the order of their adding. They move when one is added. */
	uint32_t count;
	bool overflowed, out_of_memory; /* Why a row could not be added. */

	uint32_t *slots; /* A hash table of indexes plus one, at most half full. */
	size_t slot_count;
};

#define KEYED_ROWS(type, most) \
	((struct keyed_rows){ .row_bytes = sizeof(type), .most_rows = (most) })

/* Returns NULL if there is none. */
void *keyed_rows_find(const struct keyed_rows *table, uint64_t key);
/* Finds the row, or adds one with zeros after its key. Returns NULL if it cannot. */
void *keyed_rows_get(struct keyed_rows *table, uint64_t key);
void keyed_rows_free(struct keyed_rows *table);

/* A key for a text. Different texts may share one: try the next key if the row is another's. */
uint64_t key_of_text(const char *text);

#endif
