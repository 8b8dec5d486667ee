/* SPDX-License-Identifier: MIT */
/* The events that the kernel translates for every core PMU, under perf's names. */
#ifndef AUXTAP_AGENT_NODE_PMU_GENERIC_EVENTS_H
#define AUXTAP_AGENT_NODE_PMU_GENERIC_EVENTS_H

#include "proto/base/text.h"

struct generic_event {
	char name[32];
	uint32_t type; /* PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE or PERF_TYPE_RAW. */
	uint64_t config;
};

/* Takes "cycles", "LLC-load-misses", or a raw code such as "r1a8". */
bool generic_event_find(struct generic_event *event, const char *name);
void generic_events_offer(struct nearest *nearest);

#endif
