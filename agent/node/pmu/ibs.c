// SPDX-License-Identifier: MIT
/* AMD's instruction-based sampling: ibs_op and ibs_fetch. Their samples are plain, and exact. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent/node/plan/pmu.h"
#include "agent/node/plan/terms.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"

#define OP_PMU	       "ibs_op"
#define PERIOD_STEP    16
#define LENT_PRECISION 2
#define OTHER_FILTERS  (EXCLUDE_SIDES | ATTR_EXCLUDE_IDLE)

#define MIN_LOAD_LATENCY 128
#define MAX_LOAD_LATENCY 2048

/* The core events that the kernel hands to ibs_op when they are precise. */
#define GENERIC_CYCLES 0
#define RAW_CYCLES     0x76
#define RAW_OPS	       0xc1

extern const struct pmu_row ibs_row;

static bool owns(const char *pmu)
{
	return !strcmp(pmu, OP_PMU) || !strcmp(pmu, "ibs_fetch");
}

static void explain_absence(void)
{
	hint("only AMD CPUs have IBS, and a virtual machine does not get it");
	hint("on some, the firmware's setup has a switch for it");
}

static void set_defaults(const struct plan *plan, struct event *event)
{
	(void)plan;
	event->attr.flags &= ~ATTR_EXCLUDE_GUEST;
	event_sample_by_default(event);
}

/* The hardware samples every privilege level. Later kernels can filter, if asked to. */
static bool filters_fit(struct event *event)
{
	return !(event->attr.flags & OTHER_FILTERS) &&
	       (!(event->attr.flags & EXCLUDE_LEVELS) || !event_set_term(event, "swfilt", 1));
}

static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	uint64_t latency = event_get_term(event, "ldlat");

	(void)plan;
	(void)spec;
	if (!filters_fit(event))
		return misuse("%s: %s cannot tell apart what these modifiers name; leave them out",
			      event->name, event->pmu);
	if (!(event->attr.flags & ATTR_FREQ) && event->attr.sample_period % PERIOD_STEP)
		return misuse("%s: got a period of %" PRIu64 ", but %s needs a multiple of %d",
			      event->name, event->attr.sample_period, event->pmu, PERIOD_STEP);
	if (latency && (latency < MIN_LOAD_LATENCY || latency > MAX_LOAD_LATENCY))
		return misuse("%s: ldlat: got %" PRIu64 ", expected %d to %d cycles", event->name,
			      latency, MIN_LOAD_LATENCY, MAX_LOAD_LATENCY);
	return STATUS_OK;
}

static void memory_events(const char *pmu, uint64_t min_latency, char text[MEMORY_EVENTS_SIZE])
{
	if (strcmp(pmu, OP_PMU) != 0)
		return;
	text_copy(text, MEMORY_EVENTS_SIZE, OP_PMU "//");
	if (min_latency && !pmu_has_term(pmu, "ldlat"))
		say("--ldlat: this " OP_PMU " has no latency filter, so it samples every load");
	else if (min_latency)
		snprintf(text, MEMORY_EVENTS_SIZE, OP_PMU "/ldlat=%" PRIu64 "/", min_latency);
}

static uint64_t take_precise_event(struct event *event)
{
	struct perf_attr *attr = &event->attr;
	bool handed_over = attr->type == PERF_TYPE_HARDWARE
				   ? attr->config == GENERIC_CYCLES
				   : attr->type == PERF_TYPE_RAW && (attr->config == RAW_CYCLES ||
								     attr->config == RAW_OPS);

	if (!handed_over || !sysfs_has(SYSFS_PMUS "/" OP_PMU "/type") ||
	    attr->flags & (EXCLUDE_LEVELS | OTHER_FILTERS) & ~ATTR_EXCLUDE_GUEST)
		return 0;
	attr->flags &= ~ATTR_EXCLUDE_GUEST;
	return LENT_PRECISION;
}

/* The general probe has run by now, and has kept an unprivileged user's events to user space. */
static void probe(struct plan *plan)
{
	for_each_event(event, plan)
		if (event->row == &ibs_row)
			filters_fit(event);
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_OPEN || error != -EINVAL)
		return false;
	if (event->levels_by_option && !event_get_term(event, "swfilt")) {
		say("%s: %s cannot sample user space and the kernel apart", event->name,
		    event->pmu);
		hint("leave out %s", event_levels_origin(event));
		return true;
	}
	if (event->attr.flags & EXCLUDE_LEVELS && !event_get_term(event, "swfilt")) {
		say("%s: %s cannot leave out the kernel, which this user may not trace",
		    event->name, event->pmu);
		hint("run as root, or: sudo sysctl kernel.perf_event_paranoid=1");
		return true;
	}
	if (!(event->attr.flags & ATTR_INHERIT) || kernel_at_least(6, 2))
		return false;
	say("%s: before Linux 6.2, %s cannot follow a task", event->name, event->pmu);
	hint("add -a, or -C");
	return true;
}

const struct pmu_row ibs_row = {
	.name = "ibs",
	.owns = owns,
	.explain_absence = explain_absence,
	.memory_events = memory_events,
	.take_precise_event = take_precise_event,
	.set_defaults = set_defaults,
	.complete = complete,
	.probe = probe,
	.explain = explain,
};
