/* SPDX-License-Identifier: MIT */
/* What the user wants in each sample, beyond the fields that all have. */
#ifndef AUXTAP_AGENT_NODE_PLAN_SAMPLE_SETTINGS_H
#define AUXTAP_AGENT_NODE_PLAN_SAMPLE_SETTINGS_H

#include "proto/perf/register_set.h"

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,	  /* The kernel follows frame pointers. */
	CALL_GRAPH_DWARF, /* It copies the user stack, which perf unwinds later. */
	CALL_GRAPH_LBR,	  /* The CPU keeps the user's calls in its branch records. */
};

struct sample_settings {
	enum call_graph call_graph;
	uint32_t stack_bytes;
	uint16_t max_frames;			 /* 0 for the kernel's limit. */
	uint64_t registers, interrupt_registers; /* Those that were named. */
	uint64_t unwinding_registers;
	uint64_t branches; /* A branch_sample_type, or 0. */
	/*
	 * The bit of Arm's register vg, if that is to be sampled wherever the CPU has it. Otherwise
	 * 0.
	 */
	uint64_t vg;
	bool kallsyms, no_kallsyms;
	bool physical_addresses, switches, namespaces;
	int clock_id; /* As for clock_gettime(), or 0 for the kernel's own clock. */
};

#endif
