/* SPDX-License-Identifier: MIT */
/*
 * Tells perf that a BPF program has gone, when another is loaded in its place. The kernel unloads
 * programs in a worker thread, which a recording of some tasks does not see. perf would then give
 * the new program's samples the old one's name.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_UNLOADS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_UNLOADS_H

#include "agent/desk/decode/time_order.h"

#define MOST_CODE_LOADS 16384

/* Start with write and context set, and the rest zeros. */
struct perf_unloads {
	void (*write)(void *context, struct span record);
	void *context;

	struct time_order order; /* The loads wait here until perf would handle them. */
	size_t count;
	struct code_load {
		uint64_t start, end, time_ns;
	} placed[MOST_CODE_LOADS]; /* Those that nothing has replaced. */
};

/* Returns false if memory runs out. Free it either way. */
bool perf_unloads_init(struct perf_unloads *unloads);
void perf_unloads_free(struct perf_unloads *unloads);

/* Takes all the records of a live capture. */
void perf_unloads_notice(struct perf_unloads *unloads, struct span records);
/* These write the records. Call the first before perf's own mark of a round's end. */
void perf_unloads_end_round(struct perf_unloads *unloads);
void perf_unloads_finish(struct perf_unloads *unloads);

#endif
