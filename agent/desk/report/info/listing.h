/* SPDX-License-Identifier: MIT */
/* A row for each capture: a table whose columns are as wide as their widest cell, or a JSON list.
 */
#ifndef AUXTAP_AGENT_DESK_REPORT_INFO_LISTING_H
#define AUXTAP_AGENT_DESK_REPORT_INFO_LISTING_H

#include "agent/desk/report/info/summary.h"

#define LISTING_COLUMNS 9

/* Where a capture stands in a listing: by agent, with those of none last, and then by date. */
struct rank {
	const char *agent;
	uint64_t wall_ns;
};

int rank_compare(struct rank a, struct rank b);

/* Start with only as_json set. */
struct listing {
	bool as_json;
	struct listing_row *rows;
	size_t count;
	/* A row's text is a JSON object, or printable cells that each end in a NUL. */
	struct spill_buffer texts;
	char *text; /* It has room for the longest row. */
	size_t text_capacity;
	size_t widths[LISTING_COLUMNS];
	unsigned int datings; /* A bit for each enum dated_by among the rows. */
};

/* It borrows agent, which is the capture's, until the listing is written. */
enum status listing_add(struct listing *listing, const struct summary *summary, const char *agent);
/* Sorts the rows and writes them. It then says what the marks on a table's dates mean. */
enum status listing_write(struct listing *listing, struct writer *out);
void listing_free(struct listing *listing);

#endif
