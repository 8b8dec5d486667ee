/* SPDX-License-Identifier: MIT */
/*
 * Tells perf that a BPF program has gone, when another is loaded in its place. The kernel unloads
 * programs in a worker thread, which a recording of some tasks does not see. perf would then give
 * the new program's samples the old one's name.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_UNLOADS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_UNLOADS_H

#include "proto/base/bytes.h"

#define MOST_CODE_LOADS 16384

struct load_list {
	size_t count;
	struct code_load {
		uint64_t start, end, time_ns;
	} loads[MOST_CODE_LOADS];
};

/* Start with write and context set, and the rest zeros. */
struct perf_unloads {
	void (*write)(void *context, struct span record);
	void *context;

	struct load_list fresh;	 /* Those of this round. */
	struct load_list placed; /* The earlier ones that nothing has replaced. */
};

/* Takes the records of a live capture. */
void perf_unloads_notice(struct perf_unloads *unloads, struct span records);
/* Writes what the round's loads imply. Call it before the round ends, which is when perf sorts. */
void perf_unloads_flush(struct perf_unloads *unloads);

#endif
