// SPDX-License-Identifier: MIT
#include "agent/node/plan/probe.h"

#include <errno.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/pmu.h"
#include "proto/codec/trace_kind.h"

#define USER_ONLY (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV)

static int try_dummy_on(int tid, int cpu, uint64_t flags, uint64_t read_format)
{
	const struct perf_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = read_format,
		.flags = flags | ATTR_DISABLED,
	};

	return perf_event_try(&attr, tid, cpu);
}

static int try_dummy(uint64_t flags, uint64_t read_format)
{
	return try_dummy_on(OWN_TASK, ANY_CPU, flags, read_format);
}

/*
 * Tracepoints are left as they are. Kept to user space, they would silently drop every hit in the
 * kernel.
 */
static void keep_to_user_space(struct plan *plan)
{
	for_each_event(event, plan) {
		if (event->levels_chosen || event->tracepoint[0] ||
		    !event_follows_tasks(plan, event))
			continue;
		event->attr.flags |= USER_ONLY;
		say("%s: recording user space only; kernel.perf_event_paranoid=1 would allow the kernel too",
		    event->name);
	}
	/* Recent kernels refuse such a user the kernel's part of a stack, even an empty one. */
	for_each_event(event, plan)
		if (event->attr.flags & ATTR_EXCLUDE_KERNEL &&
		    event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			event->attr.flags |= ATTR_NO_KERN_CHAIN;
}

void plan_keep_to_allowed_levels(struct plan *plan)
{
	if (try_dummy(0, 0) == -EACCES && !try_dummy(USER_ONLY, 0))
		keep_to_user_space(plan);
}

static bool sees_kernel(const struct event *event)
{
	return event_shows_tasks(event) && !(event->attr.flags & ATTR_EXCLUDE_KERNEL);
}

const struct event *plan_kernel_code_tracer(const struct plan *plan)
{
	for_each_event(event, plan)
		if (BOARD_HAS_TRACERS && event->row->aux &&
		    trace_kind(event->row->aux->trace_kind)->needs_code && sees_kernel(event))
			return event;
	return NULL;
}

/*
 * Any task may patch the kernel's code, so a decoder of kernel instructions needs the records of
 * all tasks. Returns the event that can collect them, or NULL.
 */
static struct event *sideband_of_all_tasks(struct plan *plan)
{
	const struct event *sideband = plan->sideband;
	struct event *event = NULL;

	if (!event_follows_tasks(plan, sideband))
		return plan->sideband;
	if (plan->per_thread || plan->count == PLAN_MAX_EVENTS ||
	    try_dummy_on(ANY_TASK, cpu_set_next(&sideband->cpus, -1), USER_ONLY, 0) ||
	    event_add(plan, sideband->row, sideband->pmu, sideband->pmu_type, "text-poke", &event))
		return NULL;
	event->attr.config = PERF_COUNT_SW_DUMMY;
	event->attr.read_format = sideband->attr.read_format;
	event->attr.flags |= USER_ONLY | ATTR_DISABLED;
	event->cpus = sideband->cpus;
	event->cpu_wide = true;
	return event;
}

/*
 * Asks for records of the code that the kernel generates (since Linux 5.1) and patches (since 5.9).
 */
static void follow_kernel_code(struct plan *plan)
{
	const uint64_t new_code = ATTR_KSYMBOL | ATTR_BPF_EVENT;
	struct event *of_all_tasks = NULL;
	bool traced = false;

	for_each_event(event, plan)
		traced |= sees_kernel(event);
	if (!traced || !plan->sideband || try_dummy(USER_ONLY | new_code, 0))
		return;
	if (plan_kernel_code_tracer(plan) && !try_dummy(USER_ONLY | ATTR_TEXT_POKE, 0))
		of_all_tasks = sideband_of_all_tasks(plan);
	if (of_all_tasks)
		of_all_tasks->attr.flags |= new_code | ATTR_TEXT_POKE;
	else
		plan->sideband->attr.flags |= new_code;
}

/* Before Linux 6.12, an event whose samples hold counts cannot pass on to new tasks. */
static void fit_read_groups(struct plan *plan)
{
	const struct perf_attr trial = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(trial),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
		.flags = USER_ONLY | ATTR_DISABLED | ATTR_INHERIT,
	};

	for_each_event(reader, plan) {
		if (!(reader->attr.sample_type & PERF_SAMPLE_READ) ||
		    !(reader->attr.flags & ATTR_INHERIT) ||
		    perf_event_try(&trial, OWN_TASK, ANY_CPU) != -EINVAL)
			continue;
		say("%s: with :S, this kernel follows no new threads or children; -a sees them all",
		    reader->name);
		for_each_event(event, plan)
			if (event->leader == reader->leader)
				event->attr.flags &= ~ATTR_INHERIT;
	}
}

void plan_probe(struct plan *plan)
{
	bool no_lost_count = try_dummy(USER_ONLY, PERF_FORMAT_LOST) == -EINVAL; /* Before 6.0. */
	bool no_build_id = no_lost_count && try_dummy(USER_ONLY | ATTR_BUILD_ID, 0) == -EINVAL;

	for_each_event(event, plan) {
		event->attr.read_format &= no_lost_count ? ~PERF_FORMAT_LOST : UINT64_MAX;
		event->attr.flags &= no_build_id ? ~ATTR_BUILD_ID : UINT64_MAX;
		/* Both came with Linux 5.12. */
		if (no_build_id && event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
			event->attr.sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	}
	plan_keep_to_allowed_levels(plan);
	for_each_row(row)
		if (row->probe)
			row->probe(plan);
	fit_read_groups(plan);
	follow_kernel_code(plan);
}
