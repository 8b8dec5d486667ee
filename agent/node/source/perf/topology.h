/* SPDX-License-Identifier: MIT */
/* The machine's CPUs and memory, and how they are grouped, as the features of a perf.data file. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_TOPOLOGY_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_TOPOLOGY_H

#include "agent/store/description.h"

/* arch is as uname gives it. */
void describe_topology(struct description *description, const char *arch);
/* Which node has each block of physical memory. Only samples of memory accesses need it. */
void describe_memory_blocks(struct description *description);

#endif
