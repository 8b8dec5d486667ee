/* SPDX-License-Identifier: MIT */
/* Walks perf's tracing data, PERF_FEATURE_TRACING_DATA. It may hold any bytes. */
#ifndef AUXTAP_PROTO_PERF_TRACING_FORMATS_H
#define AUXTAP_PROTO_PERF_TRACING_FORMATS_H

#include "proto/perf/tracepoint_format.h"

struct tracing_formats {
	struct cursor cursor;
	uint32_t systems_left, formats_left;
	bool has_system_count;
	char system[TRACEPOINT_WORD_SIZE]; /* Of the format that was taken last. */
};

struct tracing_formats tracing_formats_over(struct span data);
/* Takes the text of the next format file. Returns false after the last, or where it is cut. */
bool tracing_formats_next(struct tracing_formats *formats, struct span *text);

/* Leaves a cursor over the whole data at the count of systems. */
void tracing_formats_skip_to_systems(struct cursor *cursor);

#endif
