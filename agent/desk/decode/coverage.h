/* SPDX-License-Identifier: MIT */
/* Whether an event saw every hit on the machine, so that a hit's absence means something. */
#ifndef AUXTAP_AGENT_DESK_DECODE_COVERAGE_H
#define AUXTAP_AGENT_DESK_DECODE_COVERAGE_H

#include "agent/desk/decode/event_types.h"

enum task_scope {
	TASKS_UNSTATED,
	TASKS_ALL,
	TASKS_SOME,
};

struct coverage {
	uint32_t online_cpus; /* 0 if the capture does not say. */
	enum task_scope tasks;
	bool filtered;	      /* perf's command line has a filter or a cgroup. */
	bool is_cut_to_tasks; /* It is a slice of some tasks, whatever was recorded. */
};

struct coverage coverage_of(const struct capture *capture);
/* perf names the tasks that it follows in this record, ahead of the first sample. */
void coverage_take_thread_map(struct coverage *coverage, struct span body);
bool coverage_is_whole(const struct coverage *coverage, const struct event_type *type);
/* The same, except that the event may have followed only some tasks, on every CPU. */
bool coverage_is_whole_for_tasks(const struct coverage *coverage, const struct event_type *type);

#endif
