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

/* This is a set-associative cache. A full set drops the thread that was used least recently. */
struct task_names {
	/* In a PID namespace, every task outside it has the id 0, as the idle task does. */
	bool in_pid_namespace;
	struct task_name sets[TASK_NAME_SETS][TASK_NAME_WAYS];
};

/* Takes a COMM or a FORK record. */
void task_names_learn(struct task_names *names, const struct perf_record *record);
/* NULL if it is not known. Valid until the next call. */
const char *task_name(struct task_names *names, uint32_t tid);

#endif
