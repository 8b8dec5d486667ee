/* SPDX-License-Identifier: MIT */
/*
 * The kernel reports only changes to tasks and maps. A snapshot writes the records that would have
 * announced what is there already. It takes no heap, so it can run in mid-capture.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_TASK_SNAPSHOT_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_TASK_SNAPSHOT_H

#include "agent/node/plan/event.h"
#include "agent/node/recorder/recorder.h"
#include "agent/node/source/perf/kernel_image.h"
#include "proto/perf/perf_record.h"

#define SNAPSHOT_KNOWN_FILES 64

struct task_snapshot {
	struct recorder *recorder; /* NULL only to count. */
	size_t counted_bytes;
	struct packer records; /* At most the recorder's piece_bytes. */
	/* Called after each process, since the kernel's buffers go on filling. */
	void (*between_tasks)(void *context);
	void *context;
	struct {
		uint64_t device, inode;
		struct build_id id;
	} known_files[SNAPSHOT_KNOWN_FILES];
};

/* The kernel's text, its modules and its BPF programs. */
void snapshot_of_kernel(struct task_snapshot *snapshot, const struct kernel_map *text);
/* The processes within the plan's scope, with the maps that its sideband reports. */
void snapshot_of_tasks(struct task_snapshot *snapshot, const struct plan *plan);

#endif
