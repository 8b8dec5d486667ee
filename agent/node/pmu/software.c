// SPDX-License-Identifier: MIT
/* The kernel's software events. */
#include "agent/node/pmu/software.h"

#include "agent/node/plan/pmu.h"
#include "proto/perf/generic_events.h"

#define PMU "software"

extern const struct pmu_row software_row;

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
	struct event *event = NULL;
	uint64_t config;

	if (!software_event_find(&config, spec->name))
		return false;
	*status = add(plan, spec->text, config, &event);
	if (!*status)
		*status = event_configure(plan, event, spec);
	return true;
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
	event->fires_in_kernel =
		config == CONTEXT_SWITCHES || config == CPU_MIGRATIONS || config == CGROUP_SWITCHES;
	event->levels_chosen |= event->fires_in_kernel;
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
	.offer_names = software_events_offer,
	.set_defaults = set_defaults,
	.complete = complete,
};
