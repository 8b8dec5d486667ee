// SPDX-License-Identifier: MIT
/* The kernel's software events. */
#include "agent/node/pmu/software.h"

#include "agent/node/plan/pmu.h"

#define PMU "software"

extern const struct pmu_row software_row;

enum {
	CONTEXT_SWITCHES = 3,
	CPU_MIGRATIONS = 4,
	CGROUP_SWITCHES = 11,
};

static const struct {
	const char *name;
	uint8_t config;
} events[] = {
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

static bool owns(const char *pmu)
{
	return !strcmp(pmu, PMU);
}

static enum status add(struct plan *plan, const char *name, uint64_t config, struct event **event)
{
	enum status status = event_add(plan, &software_row, PMU, PERF_TYPE_SOFTWARE, name, event);

	if (!status)
		(*event)->attr.config = config;
	return status;
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct event *event = NULL;

		if (strcmp(spec->name, events[i].name) != 0)
			continue;
		*status = add(plan, spec->text, events[i].config, &event);
		if (!*status)
			*status = event_configure(plan, event, spec);
		return true;
	}
	return false;
}

static void offer_names(struct nearest *nearest)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		nearest_offer(nearest, events[i].name);
}

static void set_defaults(const struct plan *plan, struct event *event)
{
	(void)plan;
	event_sample_by_default(event);
}

/*
 * Switches and migrations happen only in the kernel. An unprivileged user's events are usually kept
 * to user space, but these would then never fire.
 */
static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	uint64_t config = event->attr.config;

	(void)plan;
	(void)spec;
	event->levels_chosen |=
		config == CONTEXT_SWITCHES || config == CPU_MIGRATIONS || config == CGROUP_SWITCHES;
	return STATUS_OK;
}

void software_make_clock(struct event *event)
{
	event->row = &software_row;
	event->attr.type = event->pmu_type = PERF_TYPE_SOFTWARE;
	event->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	text_copy(event->pmu, sizeof(event->pmu), PMU);
	text_copy(event->name, sizeof(event->name), "cpu-clock");
}

static const char *default_event(void)
{
	say("this machine has no core PMU to count cycles; recording cpu-clock");
	return "cpu-clock";
}

const struct pmu_row software_row = {
	.name = PMU,
	.example = "cpu-clock",
	.owns = owns,
	.default_event = default_event,
	.add_named = add_named,
	.offer_names = offer_names,
	.set_defaults = set_defaults,
	.complete = complete,
};
