/* SPDX-License-Identifier: MIT */
/* The cells that the tables of a report's text have in common. */
#ifndef AUXTAP_AGENT_DESK_BASE_TEXT_CELLS_H
#define AUXTAP_AGENT_DESK_BASE_TEXT_CELLS_H

#include "agent/base/writer.h"
#include "agent/desk/base/distribution.h"

#define PERCENTILE_HEADINGS "       MIN       P50       P90       P99       MAX\n"

/* Writes two spaces and then any text, or "-" if it is empty, padded to this many columns. */
void write_cell(struct writer *out, const char *text, size_t columns);
/* Writes the cells under PERCENTILE_HEADINGS, and ends the line. Times are in nanoseconds. */
void write_percentiles(struct writer *out, struct distribution *distribution, bool is_time);
/* Ends a table of count rows that shows at most the first few, and says how many it left out. */
void write_rest_count(struct writer *out, size_t count, size_t shown);

#endif
