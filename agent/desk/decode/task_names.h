/* SPDX-License-Identifier: MIT */
/* The name of each thread and the kind of its program, as records tell them. Start from all zeros.
 */
#ifndef AUXTAP_AGENT_DESK_DECODE_TASK_NAMES_H
#define AUXTAP_AGENT_DESK_DECODE_TASK_NAMES_H

#include "proto/perf/perf_record.h"

#define TASK_NAME_SETS 16384
#define TASK_NAME_WAYS 4

/* Which numbers a task's system calls have, on a 64-bit kernel. */
enum task_abi {
	ABI_UNKNOWN,
	ABI_64_BITS,
	ABI_ARM_ON_ARM64,
	ABI_CHANGING, /* In execve(): the number may be the old program's or the new one's. */
};

struct task_name {
	uint32_t tid;
	uint8_t abi; /* enum task_abi */
	/* It has a new program, and has not yet returned from the call that the old one made. */
	bool in_exec;
	bool in_kernel; /* It is a kernel thread. */
	char text[TASK_NAME_SIZE];
};

/* This is a set-associative cache. A full set drops the thread that was used least recently. */
struct task_names {
	/* In a PID namespace, every task outside it has the id 0, as the idle task does. */
	bool in_pid_namespace;
	struct task_name sets[TASK_NAME_SETS][TASK_NAME_WAYS];
};

/* Takes any record, and learns from COMM, FORK, MMAP and MMAP2. */
void task_names_learn(struct task_names *names, const struct perf_record *record);
/* NULL if it is not known. Valid until the next call. */
const char *task_name(struct task_names *names, uint32_t tid);
/* Finds a thread, or adds it without a name. Valid until the next call. */
struct task_name *task_entry(struct task_names *names, uint32_t tid);
bool task_is_kernel_thread(const struct task_names *names, uint32_t tid);

#endif
