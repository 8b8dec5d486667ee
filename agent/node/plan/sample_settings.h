/* SPDX-License-Identifier: MIT */
/* What the user wants in each sample, beyond the fields that all have. */
#ifndef AUXTAP_AGENT_NODE_PLAN_SAMPLE_SETTINGS_H
#define AUXTAP_AGENT_NODE_PLAN_SAMPLE_SETTINGS_H

#include "proto/perf/register_set.h"

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,	  /* The kernel follows frame pointers. */
	CALL_GRAPH_DWARF, /* It copies the user stack, which perf unwinds later. */
};

struct sample_settings {
	enum call_graph call_graph;
	uint32_t stack_bytes;
	uint64_t registers; /* Those that were named, and those that unwinding needs. */
	/*
	 * The bit of Arm's register vg, if that is to be sampled wherever the CPU has it. Otherwise
	 * 0.
	 */
	uint64_t vg;
	bool kallsyms, no_kallsyms;
};

#endif
