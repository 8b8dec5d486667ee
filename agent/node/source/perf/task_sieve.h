/* SPDX-License-Identifier: MIT */
/*
 * Keeps a probe's hits to the traced tasks.
 *
 * A probe cannot be inherited: the kernel would read our pointer to its name in the task that
 * forks, and fail that fork. So it is opened for whole CPUs. Its buffers also take the records of a
 * marker, a dummy event that is inherited, and that reports each time a traced task takes or leaves
 * the CPU. Both arrive in order, so a hit is wanted if it is by the task that last took the CPU.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_TASK_SIEVE_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_TASK_SIEVE_H

#include "proto/perf/perf_record.h"

struct buffer;

struct task_sieve {
	enum {
		SIEVE_STARTING, /* The marker has been silent, but a task may have been running. */
		SIEVE_INSIDE,	/* The traced task tid is on the CPU. */
		SIEVE_OUTSIDE,
		SIEVE_UNSURE, /* The marker's last record may be lost, so every hit is kept. */
	} state;
	uint32_t tid;
};

/* Call it with each record of the buffer, in order. The marker's own records are not kept. */
bool task_sieve_keeps(struct buffer *buffer, const struct perf_record *record);

#endif
