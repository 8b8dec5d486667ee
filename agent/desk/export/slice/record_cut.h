/* SPDX-License-Identifier: MIT */
/* Takes out of a piece the records, log lines and readings that a survey did not find needed. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_RECORD_CUT_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_RECORD_CUT_H

#include "agent/desk/export/slice/survey.h"

/* It is large: keep it off the stack. */
struct record_cut {
	struct survey *survey;
	struct keyed_rows totals;
	bool round_has_records;
	uint32_t counter_numbers[MAX_COUNTERS]; /* The place that each kept counter has in the
						   slice. */
	uint8_t kept[FRAME_MAX_RAW_BYTES];
};

void record_cut_init(struct record_cut *cut, struct survey *survey);
void record_cut_free(struct record_cut *cut);

/*
 * Each returns what is kept of a piece's data, which lasts until the next call. The position is the
 * piece's, as in marks.h. in_trace says that the piece lies within a part of a trace that is kept.
 */
struct span cut_records(struct record_cut *cut, struct span data, uint64_t position, bool in_trace);
struct span cut_log_lines(struct record_cut *cut, struct span data, uint64_t position);
struct span cut_readings(struct record_cut *cut, struct span data);

#endif
