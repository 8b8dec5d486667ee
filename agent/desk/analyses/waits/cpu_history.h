/* SPDX-License-Identifier: MIT */
/* Who has had one CPU lately. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_CPU_HISTORY_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_CPU_HISTORY_H

#include "agent/desk/analyses/waits/wait.h"

#define REMEMBERED_TURNS 1024

/* A task's turn lasts until the next begins. */
struct turn {
	uint64_t begin_ns;
	struct task_label task;
	int32_t priority;
};

/* Start from all zeros. */
struct cpu_history {
	uint64_t count;
	uint64_t first_switch_ns;
	struct turn turns[REMEMBERED_TURNS];
};

/* Returns NULL before the first. */
struct turn *cpu_history_last(struct cpu_history *history);
/* The switch is at the start of the next turn. No sample is missing from since_ns on. */
void cpu_history_switch(struct cpu_history *history, struct turn ending, struct turn next,
			uint64_t since_ns);
struct cpu_use cpu_history_use(const struct cpu_history *history, struct queueing queueing);

#endif
