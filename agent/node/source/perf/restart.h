/* SPDX-License-Identifier: MIT */
/* Keeps the perf source's events running, when a tracer stops or a CPU has been offline. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_RESTART_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_RESTART_H

#include "agent/node/source/perf/perf_state.h"

/* Keeps the source's first failure. */
void perf_note_status(struct perf_source *perf, enum status status);

void perf_enable_buffer(struct perf_source *perf, struct buffer *buffer, bool first_time);
/* Sets when the buffer's tracer must next be stopped, so that it delivers what it holds. */
void perf_schedule_flush(const struct perf_source *perf, struct buffer *buffer);
/* Disables a tracer until the next perf_restart_tracers(). */
void perf_pause_tracer(struct perf_source *perf, struct buffer *buffer);
/* Drains and restarts the tracers that are paused, have stopped, or are due to be flushed. */
void perf_restart_tracers(struct perf_source *perf);

/* Notes the CPUs and devices that have gone or come back. With reopen, it traces them again. */
void perf_follow_machine(struct perf_source *perf, bool reopen);
bool buffer_may_be_reopened(const struct plan *plan, const struct buffer *buffer);

#endif
