/* SPDX-License-Identifier: MIT */
/*
 * Which task had each CPU, and when each was woken. Perfetto works out the state of every thread
 * from this, and counts an error for a switch from any task but the last one switched to. So where
 * switches are lost or not selected, the CPU is handed to the idle task, which is drawn as a blank.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_SCHEDULING_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_SCHEDULING_H

#include "agent/desk/export/perfetto/ftrace.h"

/* A task as sched_switch and sched_waking name it. All zeros is the idle task. */
struct scheduled_task {
	uint32_t tid, priority;
	char name[TASK_NAME_SIZE];
};

struct scheduled_cpu {
	bool has_switched;
	struct scheduled_task shown; /* Perfetto takes this one to be running. */
	uint64_t shown_until_ns;     /* When it was last known to be. */
	/* The task of the latest samples, and the time of the first of them. */
	uint32_t sampled_tid;
	uint64_t sampled_since_ns;
};

struct task_fields {
	const struct event_field *name, *tid, *priority;
};

/* Start with only threads set. */
struct scheduling {
	struct threads *threads;
	const struct selection *selection;
	/* Each is NULL unless the capture has all its hits on the CPUs that were recorded. */
	const struct event_type *switch_type, *waking_type;
	struct task_fields previous, next, woken;
	const struct event_field *previous_state, *target_cpu;
	struct scheduled_cpu cpus[MAX_CPUS];
};

/* Call it at the first sample, because the records before that tell what perf was following. */
void scheduling_choose_events(struct scheduling *scheduling, const struct event_decoder *events);
/* Takes every sample, selected or not. Returns whether it is one that this module writes. */
bool scheduling_take(struct scheduling *scheduling, struct ftrace_place place,
		     const struct event_item *item);
/* Without this, the last task on each CPU runs to the end of the whole trace. */
void scheduling_stop(struct scheduling *scheduling, uint64_t time_ns);

#endif
