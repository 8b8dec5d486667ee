// SPDX-License-Identifier: MIT
/* Tracepoints, by name or by glob. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/pmu/aer.h"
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
	return error ? tracefs_unreadable(name, error) : STATUS_OK;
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
	if (!strcmp(name, AER_TRACEPOINT))
		aer_warn_if_unserved();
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
		hint("a driver's tracepoints appear when its module is loaded; to search: auxtap list WORD");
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

/* A format has a line such as "field:char comm[16];" for each. */
static void hint_fields(const char *name)
{
	char fields[512] = "", *format = NULL, *end;
	size_t bytes;

	tracepoint_load(name, "format", &format, &bytes);
	for (char *at = format; at && (at = strstr(at, "field:")) && (end = strchr(at, ';'));
	     at = end + 1) {
		*end = '\0';
		at = strrchr(at, ' ');
		if (!at || starts_with(++at, "common_"))
			continue;
		at[strcspn(at, "[")] = '\0';
		list_append(fields, sizeof(fields), at);
	}
	free(format);
	list_append(fields, sizeof(fields), "common_pid");
	hint("its fields are %s", fields);
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_FILTER || error != -EINVAL)
		return false;
	say("%s: the kernel refused the filter \"%s\"", event->name, event->filter);
	hint_fields(event->tracepoint);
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
