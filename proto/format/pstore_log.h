/* SPDX-License-Identifier: MIT */
/*
 * The kernel's log as pstore keeps it. A dump starts with a heading such as "Panic#1 Part2", where
 * part 1 is the newest. A console's record has none. The lines are "<4>[   12.345678] text", and
 * each of the two prefixes may be absent.
 */
#ifndef AUXTAP_PROTO_FORMAT_PSTORE_LOG_H
#define AUXTAP_PROTO_FORMAT_PSTORE_LOG_H

#include "proto/format/log_line.h"

#define PSTORE_LINE_BYTES 1024 /* A longer line is cut. */

struct pstore_heading {
	char dump[32]; /* "Panic#1" */
	uint64_t part;
};

/* Returns false, and takes nothing, if the text starts with no heading. */
bool pstore_heading_take(struct cursor *text, struct pstore_heading *heading);

struct pstore_line {
	struct log_line line; /* Its time is 0 if it has none. Its text is the one below. */
	char text[4 * PSTORE_LINE_BYTES];
};

/* Takes the next line that is not empty. Returns false at the end. */
bool pstore_line_take(struct cursor *text, struct pstore_line *line);

#endif
