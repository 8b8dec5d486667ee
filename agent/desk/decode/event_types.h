/* SPDX-License-Identifier: MIT */
/* All that is needed to take a sample apart, worked out once for each event of a capture. */
#ifndef AUXTAP_AGENT_DESK_DECODE_EVENT_TYPES_H
#define AUXTAP_AGENT_DESK_DECODE_EVENT_TYPES_H

#include "agent/desk/decode/event_format.h"
#include "agent/store/capture.h"
#include "proto/perf/perf_abi.h"

#define EVENT_TYPES_MAX_FIELDS 16384 /* Of all tracepoints together. */
#define EVENT_PMU_SIZE	       32

/* A probe at a function's entry or return, made through the kprobe or the uprobe PMU. */
struct probe {
	char *target; /* "FUNC" or "FILE:SYMBOL". It is NULL for any other event. */
	bool in_kernel, is_return;
};

struct event_type {
	const char *name;
	const struct filter_entry *filter; /* NULL in the type for samples of no known event. */
	size_t id_count;  /* One for each of its CPUs, times its tasks if it follows any. */
	const char *arch; /* Of the traced kernel, as uname gives it. */
	char pmu[EVENT_PMU_SIZE];
	struct perf_attr attr;
	const struct event_format *format; /* NULL if the capture has none for it. */
	struct probe probe;
	bool is_trigger;   /* It was opened for a trigger alone, and usually has a filter. */
	bool repeats_hits; /* It is a trigger on a tracepoint that an -e records too. */
	bool selected;
	char *made_name;
	bool owns_format;
};

/*
 * Returns one for each of the capture's events, in their order, and a last one for samples of no
 * known event. NULL if memory runs out.
 */
struct event_type *event_types_build(const struct capture *capture);
void event_types_free(struct event_type *types, size_t count);

/* Its name without the mark that a trigger's has in front. */
const char *event_name_as_typed(const struct event_type *type);
/* Whether it samples at a frequency, or keeps only one hit in several. */
bool event_skips_hits(const struct event_type *type);
/* Whether it is a tracepoint, a probe or a watchpoint. Their hits do not show where time went. */
bool event_marks_a_place(const struct event_type *type);
/* Such an event has no samples. It brings records of tasks and maps, or holds a place. */
static inline bool event_is_dummy(const struct perf_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

/* Whether the event is a tracepoint whose format is known and whose name matches the glob. */
bool event_type_is(const struct event_type *type, const char *pattern);
/* Returns NULL if the event has no such field. */
const struct event_field *event_type_field(const struct event_type *type, const char *name);

#endif
