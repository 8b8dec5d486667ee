// SPDX-License-Identifier: MIT
#include "proto/perf/generic_events.h"

#include <stdio.h>

#include "proto/perf/perf_abi.h"

#define CACHE_OPERATION_SHIFT 8
#define CACHE_MISS_SHIFT      16

static const struct {
	const char *name;
	uint8_t config;
} hardware[] = {
	{ "cycles", 0 },
	{ "cpu-cycles", 0 },
	{ "instructions", 1 },
	{ "cache-references", 2 },
	{ "cache-misses", 3 },
	{ "branches", 4 },
	{ "branch-instructions", 4 },
	{ "branch-misses", 5 },
	{ "bus-cycles", 6 },
	{ "stalled-cycles-frontend", 7 },
	{ "idle-cycles-frontend", 7 },
	{ "stalled-cycles-backend", 8 },
	{ "idle-cycles-backend", 8 },
	{ "ref-cycles", 9 },
};

static const struct {
	const char *name;
	uint8_t config;
} software[] = {
	{ "cpu-clock", PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults", 2 },
	{ "faults", 2 },
	{ "context-switches", CONTEXT_SWITCHES },
	{ "cs", CONTEXT_SWITCHES },
	{ "cpu-migrations", CPU_MIGRATIONS },
	{ "migrations", CPU_MIGRATIONS },
	{ "minor-faults", 5 },
	{ "major-faults", 6 },
	{ "alignment-faults", 7 },
	{ "emulation-faults", 8 },
	{ "dummy", PERF_COUNT_SW_DUMMY },
	{ "cgroup-switches", CGROUP_SWITCHES },
};

/* Both in the order of the kernel's numbers. Each operation has its accesses, then its misses. */
static const char *const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};
static const char *const outcomes[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
};

static bool event_at(struct generic_event *event, size_t index)
{
	size_t cache, outcome;

	if (index < ARRAY_SIZE(hardware)) {
		text_copy(event->name, sizeof(event->name), hardware[index].name);
		event->type = PERF_TYPE_HARDWARE;
		event->config = hardware[index].config;
		return true;
	}
	cache = (index - ARRAY_SIZE(hardware)) / ARRAY_SIZE(outcomes);
	outcome = (index - ARRAY_SIZE(hardware)) % ARRAY_SIZE(outcomes);
	if (cache >= ARRAY_SIZE(caches))
		return false;
	snprintf(event->name, sizeof(event->name), "%s-%s", caches[cache], outcomes[outcome]);
	event->type = PERF_TYPE_HW_CACHE;
	event->config =
		cache | outcome / 2 << CACHE_OPERATION_SHIFT | outcome % 2 << CACHE_MISS_SHIFT;
	return true;
}

bool generic_event_find(struct generic_event *event, const char *name)
{
	for (size_t i = 0; event_at(event, i); i++)
		if (!strcmp(event->name, name))
			return true;
	*event = (struct generic_event){ .type = PERF_TYPE_RAW };
	if (name[0] != 'r')
		return false;
	name += strlen(starts_with(name, "r0x") ? "r0x" : "r");
	return !take_number(&name, 16, &event->config) && !*name;
}

void generic_events_offer(struct nearest *nearest)
{
	struct generic_event event;

	for (size_t i = 0; event_at(&event, i); i++)
		nearest_offer(nearest, event.name);
}

bool software_event_find(uint64_t *config, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(software); i++) {
		*config = software[i].config;
		if (!strcmp(software[i].name, name))
			return true;
	}
	return false;
}

void software_events_offer(struct nearest *nearest)
{
	for (size_t i = 0; i < ARRAY_SIZE(software); i++)
		nearest_offer(nearest, software[i].name);
}

bool generic_event_name(struct generic_event *event)
{
	struct generic_event known;

	for (size_t i = 0; event->type == PERF_TYPE_SOFTWARE && i < ARRAY_SIZE(software); i++)
		if (software[i].config == event->config)
			return text_copy(event->name, sizeof(event->name), software[i].name);
	for (size_t i = 0; event_at(&known, i); i++)
		if (known.type == event->type && known.config == event->config)
			return text_copy(event->name, sizeof(event->name), known.name);
	return false;
}
