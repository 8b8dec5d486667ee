/* SPDX-License-Identifier: MIT */
/* Kernel log lines as hits of a tracepoint of our own making, which stock perf prints as text. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_LOG_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_LOG_H

#include "agent/store/event_table.h"
#include "proto/format/log_line.h"

/* Each byte of a line's text may have to be escaped as \xHH. */
#define PERF_LOG_MAX_BYTES (sizeof("\\xHH") * LOG_TEXT_SIZE)

/*
 * A log line's sample can carry these fields with placeholder values, so that its sample_type
 * agrees with those of the other events.
 */
#define PERF_LOG_OPTIONAL_FIELDS                                                              \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_WEIGHT | \
	 PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)

/* Writes the tracing data that the span at context holds, if any, with the log's format added. */
void perf_log_put_tracing_data(struct packer *packer, const void *context);
/* fields are those of PERF_LOG_OPTIONAL_FIELDS that the event's attr has. */
void perf_log_put_sample(struct packer *packer, const struct log_line *line, uint64_t fields);

#endif
