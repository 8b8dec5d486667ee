// SPDX-License-Identifier: MIT
/* Tracepoints, by name or by glob. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/pmu/pmu.h"
#include "agent/pmu/tracefs.h"
#include "agent/pmu/tracing_data.h"

#define PMU "tracepoint"

extern const struct pmu_row tracepoint_row;

struct expansion {
	struct plan *plan;
	const struct event_spec *spec;
};

static enum status read_id(const char *name, uint64_t *id)
{
	char *text = NULL;
	size_t bytes;
	int error = tracepoint_load(name, "id", &text, &bytes);
	const char *digits = text;

	if (!error)
		error = take_number(&digits, 10, id);
	free(text);
	if (!error)
		return STATUS_OK;
	say("cannot read the id of %s in tracefs: %s", name, error_text(error));
	if (error == -EACCES)
		hint("run as root, or: sudo chmod -R a+rX /sys/kernel/tracing/events");
	return STATUS_FAILED;
}

static enum status add_one(const char *name, void *context)
{
	const struct expansion *expansion = context;
	struct event *event = NULL;
	uint64_t id = 0;
	enum status status = read_id(name, &id);

	if (!status)
		status = event_add(expansion->plan, &tracepoint_row, PMU, PERF_TYPE_TRACEPOINT,
				   name, &event);
	if (status)
		return status;
	text_copy(event->tracepoint, sizeof(event->tracepoint), name);
	event->attr.config = id;
	/* With the period, a hit that counts for many, as sched_stat_runtime's does, is one sample.
	 */
	event->attr.sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
	return event_configure(expansion->plan, event, expansion->spec);
}

static enum status offer(const char *name, void *nearest)
{
	nearest_offer(nearest, name);
	return STATUS_OK;
}

static enum status refuse_unknown(const char *pattern)
{
	struct nearest nearest = { .word = pattern };

	say("this kernel has no tracepoint \"%s\"", pattern);
	tracepoints_visit("*:*", offer, &nearest);
	hint_nearest(nearest.best);
	if (!nearest.best[0])
		hint("a driver's tracepoints appear when its module is loaded");
	return STATUS_USAGE;
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	size_t before = plan->count;

	if (!strchr(spec->name, ':'))
		return false;
	*status = tracefs_require();
	if (!*status)
		*status = tracepoints_visit(spec->name, add_one, &(struct expansion){ plan, spec });
	if (!*status && plan->count == before)
		*status = refuse_unknown(spec->name);
	return true;
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_FILTER || error != -EINVAL)
		return false;
	say("%s: the kernel refused the filter \"%s\"", event->name, event->filter);
	hint("a filter compares the event's fields, as in 'pid == 1 && comm ~ \"ssh*\"'");
	return true;
}

const struct pmu_row tracepoint_row = {
	.name = PMU,
	.example = "sched:sched_switch",
	.add_named = add_named,
	.explain = explain,
	.describe = describe_tracing_data,
};
