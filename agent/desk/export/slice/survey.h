/* SPDX-License-Identifier: MIT */
/*
 * The first of a slice's two passes. It decodes the whole capture as dump does, and finds what the
 * selected rows are and what they need.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_SURVEY_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_SURVEY_H

#include "agent/desk/base/slice_info.h"
#include "agent/desk/decode/event_decoder.h"
#include "agent/desk/export/slice/needed_symbols.h"
#include "agent/desk/export/slice/needed_tasks.h"
#include "agent/store/reader.h"

/* The readings of one counter on one CPU that are kept, by their times on the capture's clock. */
struct kept_readings {
	uint64_t key;
	struct range clock_ns;
};

/* Start from all zeros. It is large: keep it off the stack. */
struct survey {
	const struct capture *capture;
	const struct selection *selection;
	struct event_decoder decoder;
	bool *keeps_event; /* For each of the decoder's types. */
	bool keeps_samples, keeps_counters, keeps_tlps;
	/* A bit for each kind of trace that is kept whole, because it cannot be decoded and cut. */
	uint32_t whole_traces;

	struct marks marks;
	struct needed_tasks tasks;
	struct needed_symbols symbols;
	struct keyed_rows readings; /* Of struct kept_readings. */
	struct spill_buffer losses;
	struct range rows_ns; /* From the first selected row to the last. */
	uint64_t tail_position, end_position;

	uint64_t pieces; /* A capture that is still arriving will have more in the second pass. */
	bool has_rows;	 /* Something was selected. */
	struct slice_info info;
};

/* Reads to the end. It borrows the reader's capture. Free the survey even if this fails. */
enum status survey_run(struct survey *survey, struct reader *reader,
		       const struct selection *selection);
void survey_free(struct survey *survey);

bool survey_keeps_trace(const struct survey *survey, uint32_t kind);
bool survey_keeps_path(const struct survey *survey, const char *path);
/* Takes an entry of PERF_FEATURE_BUILD_ID. */
bool survey_keeps_build_id(const struct survey *survey, const struct perf_record *entry);
/* The event may be NULL. */
bool survey_keeps_event(const struct survey *survey, const struct event_entry *event);
bool survey_keeps_reading(const struct survey *survey, const struct counter_reading *reading);

#endif
