/* SPDX-License-Identifier: MIT */
/* Writes rows cell by cell. A row ends by itself after its last column. */
#ifndef AUXTAP_AGENT_DESK_BASE_TABLE_H
#define AUXTAP_AGENT_DESK_BASE_TABLE_H

#include "agent/base/writer.h"

enum table_format {
	TABLE_CSV,	 /* RFC 4180 with LF. An absent value is an empty cell. */
	TABLE_JSONL,	 /* An object to a line. An absent value has no key. */
	TABLE_JSON_LIST, /* The same objects in one list. */
};

/* Start with out and format set. */
struct table {
	struct writer *out;
	enum table_format format;
	const char *columns, *column;
	bool has_member;
	uint64_t rows;
};

/* columns is "first,second,third", and is borrowed. */
void table_begin(struct table *table, const char *columns);
void table_end(struct table *table);

void table_number(struct table *table, uint64_t value);
void table_number_if(struct table *table, uint64_t value, bool present);
void table_hex_if(struct table *table, uint64_t value, bool present); /* As text, with 0x. */
/* A number that is already spelled, such as "2.5e-10". NULL is absent. */
void table_digits(struct table *table, const char *digits);
/* A short word of our own, which needs no quoting. NULL is absent. */
void table_word(struct table *table, const char *word);
/* Any bytes, or NULL. In CSV, what a spreadsheet would take for a formula gets a ' in front. */
void table_text(struct table *table, const char *text);
/* A JSON object or list on one line. In CSV it is the cell's text. */
void table_json(struct table *table, struct span json);

#endif
