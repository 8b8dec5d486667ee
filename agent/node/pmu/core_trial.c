// SPDX-License-Identifier: MIT
/* What only the kernel can tell of a core event: whether it exists, how precise, and why not. */
#include <errno.h>
#include <inttypes.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/alias.h"
#include "agent/node/plan/group.h"
#include "agent/node/pmu/core.h"
#include "agent/node/pmu/software.h"

#define TRIAL_PERIOD (1 << 20)

/* Opens the bare event on one of its own CPUs, so that no other setting can be the cause. */
static int try_event(const struct event *event, uint64_t precision)
{
	struct perf_attr attr = event->attr;

	attr.flags &= ~(ATTR_FREQ | ATTR_AUX_OUTPUT | ATTR_PRECISE_IP | ATTR_EXCLUDE_IDLE);
	attr.flags |= ATTR_DISABLED | precision << ATTR_PRECISE_SHIFT;
	attr.sample_period = TRIAL_PERIOD;
	attr.sample_type = COMMON_SAMPLE_TYPE;
	attr.sample_regs_user = 0;
	return perf_event_try(&attr, OWN_TASK, cpu_set_next(&event->cpus, -1));
}

static bool is_unsupported(int error)
{
	return error == -ENOENT || error == -EINVAL || error == -EOPNOTSUPP || error == -ENODEV ||
	       error == -ENXIO;
}

/* Some events open only when precise, so the PMU lacks one only if no level will do. */
static bool find_precision(const struct event *event, uint64_t *precision)
{
	for (*precision = event_precision(event); is_unsupported(try_event(event, *precision));
	     --*precision)
		if (!*precision)
			return false;
	return true;
}

static bool has_working_sibling(const struct plan *plan, const struct event *event)
{
	uint64_t precision;

	for_each_event(other, plan)
		if (event->siblings && other->siblings == event->siblings &&
		    find_precision(other, &precision))
			return true;
	return false;
}

/*
 * The PMUs of the Cortex-A5, A8 and A9 and of the ARM1176 refuse every exclude flag. Those cores
 * run no guests, so the flag that we set by default can go. Returns the result of the last trial.
 */
static int try_with_guests(struct event *event)
{
	uint64_t flags = event->attr.flags;
	int error = try_event(event, 0);

	if (error != -EINVAL)
		return error;
	event->attr.flags &= ~ATTR_EXCLUDE_GUEST;
	error = try_event(event, 0);
	if (error)
		event->attr.flags = flags;
	return error;
}

/*
 * Before Linux 6.6, Arm's PMUs refuse a config that has the PMU's type in it. The CPU on which the
 * event is opened chooses the PMU just as well.
 */
static void try_without_extended_type(struct event *event)
{
	uint64_t config = event->attr.config;

	if ((event->attr.type != PERF_TYPE_HARDWARE && event->attr.type != PERF_TYPE_HW_CACHE) ||
	    !(config >> EXTENDED_TYPE_SHIFT) || try_event(event, 0) != -ENOENT)
		return;
	event->attr.config = (uint32_t)config;
	if (try_with_guests(event))
		event->attr.config = config;
}

static bool is_first_default(const struct plan *plan, const struct event *event)
{
	const struct event *first = plan->events;

	while (!first->by_default)
		first = first->next;
	return first == event;
}

static void probe_event(struct plan *plan, struct event *event)
{
	uint64_t precision;

	try_with_guests(event);
	if (!plan->per_thread)
		try_without_extended_type(event);
	if (find_precision(event, &precision)) {
		if (event->best_precision)
			event_set_precision(event, precision);
	} else if (event->by_default && (!plan->per_thread || is_first_default(plan, event))) {
		say("%s cannot sample cycles; recording cpu-clock on its CPUs", event->pmu);
		software_make_clock(event);
	} else if (event->by_default || has_working_sibling(plan, event)) {
		core_say_lacking(event->pmu, event->name);
		group_remove(plan, event);
	}
}

void core_probe(struct plan *plan)
{
	for (struct event *event = plan->events, *next; event; event = next) {
		next = event->next;
		if (event->row == &core_row)
			probe_event(plan, event);
	}
}

static bool opens_only_without_excludes(const struct event *event)
{
	struct event plain = *event;

	plain.attr.flags &= ~(EXCLUDE_LEVELS | EXCLUDE_SIDES);
	return !try_event(&plain, 0);
}

/* Whether the event as such is refused. */
static bool explain_event(const struct event *event)
{
	uint64_t offered;

	if (find_precision(event, &offered)) {
		if (offered == event_precision(event))
			return false;
		say("%s: %s offers at most precision %" PRIu64 " for this event", event->name,
		    event->pmu, offered);
		hint(":P takes the best that each PMU offers");
	} else if (opens_only_without_excludes(event)) {
		say("%s: %s cannot count user space, the kernel or guests apart", event->name,
		    event->pmu);
		hint("leave out %s, or use -e cpu-clock, which can", event_levels_origin(event));
	} else if (try_event(event, 0) == -EOPNOTSUPP) {
		say("%s: %s cannot sample it; a PMU with no overflow interrupt can only count",
		    event->name, event->pmu);
		hint("-e cpu-clock samples by a timer, and needs no PMU");
	} else {
		say("%s: %s does not have this event, or not with these terms and modifiers",
		    event->name, event->pmu);
		hint("its own events: ls /sys/bus/event_source/devices/%s/events", event->pmu);
	}
	return true;
}

bool core_explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_OPEN)
		return false;
	if (BOARD_HAS_SERVER_PMUS && error == -ENODATA &&
	    pmu_has_alias(event->pmu, MEM_LOADS_LEADER)) {
		say("%s: %s gives a load's data source only in a group led by " MEM_LOADS_LEADER,
		    event->name, event->pmu);
		hint("--mem sets that up");
		return true;
	}
	if (!is_unsupported(error))
		return false;
	if (explain_event(event))
		return true;
	if (event_writes_to_aux(event)) {
		say("%s: %s cannot write its samples into the trace of %s", event->name, event->pmu,
		    event->leader->pmu);
		hint("leave out aux-output");
		return true;
	}
	if (error != -EINVAL || event->leader == event)
		return false;
	say("%s: %s cannot count it at once with the events before it in its group", event->name,
	    event->pmu);
	hint("make the group smaller; events outside a group take turns on the counters");
	return true;
}
