/* SPDX-License-Identifier: MIT */
/* Turns all that a perf.data file says ahead of its first kernel record into a description. */
#ifndef AUXTAP_AGENT_STORE_PERF_HEAD_H
#define AUXTAP_AGENT_STORE_PERF_HEAD_H

#include "agent/store/description.h"
#include "agent/store/input.h"

#define PERF_DATA_UNBOUNDED UINT64_MAX

struct perf_head {
	uint64_t data_end; /* PERF_DATA_UNBOUNDED for the pipe layout and for an unfinished file. */
	uint32_t trace_kind;
	bool cut; /* The file is unfinished, or lacks some of its features. */
};

/* Leaves the input at the first record that is not in the description. */
enum status perf_head_read(struct perf_head *head, struct input *input,
			   struct description *description, struct identity *identity);

/* If path is a folder that perf record made, this says how to read it and returns true. */
bool perf_folder_refused(const char *path);

#endif
