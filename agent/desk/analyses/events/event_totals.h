/* SPDX-License-Identifier: MIT */
/* What the report of events adds up, for the files that write it. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_EVENTS_EVENT_TOTALS_H
#define AUXTAP_AGENT_DESK_ANALYSES_EVENTS_EVENT_TOTALS_H

#include "agent/desk/analyses/events/aer_watch.h"
#include "agent/desk/analyses/events/event_chart.h"
#include "agent/desk/analyses/events/event_report.h"
#include "agent/desk/analyses/events/requests.h"
#include "agent/desk/decode/event_stream.h"
#include "proto/codec/trace_kind.h"

#define TOTALS_MAX_ROWS	       4096
#define TOTALS_MAX_MEMORY_ROWS 64
/* The name of a row of memory is its operation, this, and its level. */
#define MEMORY_SEPARATOR ":"

enum breakdown {
	BY_EVENT,
	BY_PMU,
	BY_CPU,
	BY_DEVICE,
	BREAKDOWNS
};

struct event_report {
	uint64_t samples, log_lines, span_ns;
	struct tally by[BREAKDOWNS];
	struct tally memory; /* Grouped by PMU. Each row's index leads to its latencies. */
	struct distribution memory_cycles[TOTALS_MAX_MEMORY_ROWS + 1];
	uint64_t trace_bytes[TRACE_KINDS];
	bool out_of_memory;

	struct event_memo *memos; /* For each of the stream's types. */
	struct aer_watch aer;
	struct event_chart chart;
	struct requests requests;
	struct event_stream stream;
};

static inline double report_rate(const struct event_report *report, uint64_t count)
{
	return (double)count * (double)NS_PER_S / (double)report->span_ns;
}

/* Cuts a copy of a row of memory down to its operation, and returns its level. */
static inline const char *memory_row_split(struct tally_row *row)
{
	char *separator = strstr(row->name, MEMORY_SEPARATOR);

	if (!separator)
		return "";
	*separator = '\0';
	return separator + strlen(MEMORY_SEPARATOR);
}

/* Whether the report lists this kind of trace. */
static inline bool report_has_trace(const struct event_report *report, uint32_t kind)
{
	return report->trace_bytes[kind] && kind != TRACE_HISI_PTT;
}

/* Each passes lines to emit: shell commands, and sentences on the limits that were met. */
typedef void line_taker(void *context, const char *line);
void report_list_decoding(const struct event_report *report, uint32_t kind, line_taker *emit,
			  void *context);
void report_list_unpacking(const struct event_report *report, line_taker *emit, void *context);
void report_list_limits(const struct event_report *report, line_taker *emit, void *context);

#endif
