/* SPDX-License-Identifier: MIT */
/* A table with a row for each capture. Its columns are as wide as their widest cell. */
#ifndef AUXTAP_AGENT_DESK_REPORT_INFO_LISTING_H
#define AUXTAP_AGENT_DESK_REPORT_INFO_LISTING_H

#include "agent/desk/report/info/summary.h"

#define LISTING_COLUMNS 9

/* Start from all zeros. */
struct listing {
	char *cells; /* Printable, and each with its NUL. */
	size_t bytes, capacity;
	size_t widths[LISTING_COLUMNS];
};

enum status listing_add(struct listing *listing, const struct summary *summary);
void listing_write(const struct listing *listing, struct writer *out);
void listing_free(struct listing *listing);

#endif
