/* SPDX-License-Identifier: MIT */
/* The name of each thread, as COMM and FORK records tell it. Start from all zeros. */
#ifndef AUXTAP_AGENT_DESK_DECODE_TASK_NAMES_H
#define AUXTAP_AGENT_DESK_DECODE_TASK_NAMES_H

#include "proto/perf/perf_record.h"

#define TASK_NAME_SETS 16384
#define TASK_NAME_WAYS 4

struct task_name {
	uint32_t tid;
	char text[TASK_NAME_SIZE];
};

/* A full set forgets the thread that was named or seen longest ago. */
struct task_names {
	bool in_pid_namespace; /* The id 0 is not only the idle task's, but every outsider's. */
	struct task_name sets[TASK_NAME_SETS][TASK_NAME_WAYS];
};

/* Takes a COMM or a FORK record. */
void task_names_learn(struct task_names *names, const struct perf_record *record);
/* NULL if it is not known. Valid until the next call. */
const char *task_name(struct task_names *names, uint32_t tid);

#endif
