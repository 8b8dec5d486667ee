/* SPDX-License-Identifier: MIT */
/* What the two halves of the core row share: core.c plans, and core_trial.c asks the kernel. */
#ifndef AUXTAP_AGENT_NODE_PMU_CORE_H
#define AUXTAP_AGENT_NODE_PMU_CORE_H

#include "agent/node/plan/pmu.h"

#define MEM_LOADS	 "mem-loads"
#define MEM_LOADS_LEADER "mem-loads-aux"
#define MEM_STORES	 "mem-stores"

/* A generic event may name its PMU's type in the top half of its config. */
#define EXTENDED_TYPE_SHIFT 32

extern const struct pmu_row core_row;

/* Tells the user that an event will miss the CPUs of one PMU. */
void core_say_lacking(const char *pmu, const char *name);

void core_probe(struct plan *plan);
bool core_explain(const struct event *event, enum open_step step, int error);

#endif
