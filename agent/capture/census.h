/* SPDX-License-Identifier: MIT */
/*
 * The kernel reports only changes to tasks and maps. A census writes the records that would have
 * announced what is there already. It takes no heap, so it can run in mid-capture.
 */
#ifndef AUXTAP_AGENT_CAPTURE_CENSUS_H
#define AUXTAP_AGENT_CAPTURE_CENSUS_H

#include "agent/capture/kernel_image.h"
#include "agent/capture/recorder.h"
#include "agent/pmu/event.h"
#include "proto/perf_record.h"

#define CENSUS_KNOWN_FILES 64

struct census {
	struct recorder *recorder; /* NULL only to count. */
	size_t counted_bytes;
	struct packer records; /* At most the recorder's piece_bytes. */
	/* Called after each process, since the kernel's buffers go on filling. */
	void (*breathe)(void *context);
	void *context;
	struct {
		uint64_t device, inode;
		struct build_id id;
	} known_files[CENSUS_KNOWN_FILES];
};

/* The kernel's text, its modules and its BPF programs. */
void census_of_kernel(struct census *census, const struct kernel_map *text);
/* The processes within the plan's scope, with the maps that its sideband reports. */
void census_of_tasks(struct census *census, const struct plan *plan);

#endif
