/* SPDX-License-Identifier: MIT */
/* The events that every kernel numbers alike, under perf's names. */
#ifndef AUXTAP_PROTO_PERF_GENERIC_EVENTS_H
#define AUXTAP_PROTO_PERF_GENERIC_EVENTS_H

#include "proto/base/text.h"

enum {
	CONTEXT_SWITCHES = 3,
	CPU_MIGRATIONS = 4,
	CGROUP_SWITCHES = 11,
};

struct generic_event {
	char name[32];
	uint32_t type; /* PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE or PERF_TYPE_RAW. */
	uint64_t config;
};

/* Takes "cycles", "LLC-load-misses", or a raw code such as "r1a8". */
bool generic_event_find(struct generic_event *event, const char *name);
void generic_events_offer(struct nearest *nearest);

/* The same for the events of PERF_TYPE_SOFTWARE, such as "cpu-clock". */
bool software_event_find(uint64_t *config, const char *name);
void software_events_offer(struct nearest *nearest);

/* Fills in the name of a hardware, cache or software event from its type and config. */
bool generic_event_name(struct generic_event *event);

#endif
