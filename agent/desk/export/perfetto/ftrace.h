/* SPDX-License-Identifier: MIT */
/* Perfetto's "ftrace events": what happened on a CPU at one moment, with named fields. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_FTRACE_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_FTRACE_H

#include "agent/desk/export/perfetto/threads.h"

enum ftrace_kind {
	FTRACE_SCHED_SWITCH = 4,
	FTRACE_SCHED_WAKING = 20,
	FTRACE_GENERIC = 327,
};

/* Where an event happened, as the capture numbers it. */
struct ftrace_place {
	uint64_t time_ns;
	uint32_t cpu, tid;
};

struct ftrace_marks {
	size_t event, fields;
};

/* These enclose an event's fields, which the caller adds to the timeline's packet. */
struct ftrace_marks ftrace_begin(struct timeline *timeline, struct ftrace_place place,
				 enum ftrace_kind kind);
void ftrace_end(struct timeline *timeline, struct ftrace_marks marks);

/* Writes any sample under its event's name, with its fields as the kernel means them. */
void ftrace_write_sample(struct timeline *timeline, struct ftrace_place place,
			 const struct event_item *item);

#endif
