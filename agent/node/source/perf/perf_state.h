/* SPDX-License-Identifier: MIT */
/* The perf source's state, which perf_source.c and restart.c share. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_PERF_STATE_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_PERF_STATE_H

#include "agent/node/source/perf/buffer_set.h"
#include "agent/node/source/perf/task_snapshot.h"

struct perf_source {
	const struct plan *plan;
	struct buffer_set set;
	struct recorder *recorder;
	struct kernel_map kernel_text; /* Starts at 0 if it is unknown, or not traced. */
	struct task_snapshot snapshot;
	struct stack_watch stacks;
	uint8_t *scratch; /* piece_bytes for the drain, then SNAPSHOT_BYTES. */
	size_t piece_bytes;
	uint64_t pass_ns; /* When the last pass over the buffers began. */
	uint64_t count_at_ns;
	uint64_t delay_until_ns; /* When -D turns the events on, or 0. */
	struct cpu_set online;	 /* As far as notes have told. */
	/* When it last looked for CPUs that have been offline, on the capture's clock. */
	uint64_t cpus_seen_ns;
	bool idle;	    /* The events that run on demand are off. */
	enum status status; /* The first failure. */
};

#endif
