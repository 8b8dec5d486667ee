// SPDX-License-Identifier: MIT
/* Tracepoints, by name or by glob. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/i2c.h"
#include "agent/node/device/match.h"
#include "agent/node/device/tracefs.h"
#include "agent/node/plan/pmu.h"
#include "agent/node/pmu/aer.h"
#include "agent/node/pmu/tracing_data.h"
#include "platform/fs/file.h"
#include "proto/perf/tracepoint_format.h"

#define PMU "tracepoint"

#define MAX_PARTITIONS_BYTES MIB /* This is room for over 20,000 disks and partitions. */

/* tracefs lists these like any other, but perf events treat each in a way of its own. */
#define NEVER_SAMPLED  "irq_vectors:irq_work_exit" /* Each sample would cause the next. */
#define NEVER_SEEN     "ftrace:print"		   /* It opens, but only ftrace gets its hits. */
#define EVERY_FUNCTION "ftrace:function"

extern const struct pmu_row tracepoint_row;

struct expansion {
	struct plan *plan;
	const struct event_spec *spec;
	bool matched;
	char left_out[256], unsampled[64];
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

/* A uprobe's samples have the user's address, and on many kernels so have a system call's. */
static bool fires_in_kernel(const char *name)
{
	char *text = NULL;
	size_t bytes;
	bool in_kernel = !starts_with(name, "syscalls:") &&
			 !tracepoint_load(name, "format", &text, &bytes) &&
			 !strstr(text, " __probe_");

	free(text);
	return in_kernel;
}

static enum status add_one(const char *name, const struct expansion *expansion)
{
	struct event *event = NULL;
	uint64_t id = 0;
	enum status status = read_id(name, &id);

	if (!strcmp(name, NEVER_SAMPLED))
		return misuse(
			"the kernel lets nobody sample %s; irq_vectors:irq_work_entry has the same hits",
			name);
	if (!status)
		status = event_add(expansion->plan, &tracepoint_row, PMU, PERF_TYPE_TRACEPOINT,
				   name, &event);
	if (status)
		return status;
	if (!strcmp(name, AER_TRACEPOINT))
		aer_warn_if_unserved();
	if (!strcmp(name, NEVER_SEEN)) {
		say("%s will have no samples: what is written to trace_marker never reaches perf events",
		    name);
		hint("to mark a moment in a capture, write to /dev/kmsg and record -e kmsg");
	}
	/* The kernel follows no user stack from there, and refuses an event that might. */
	if (!strcmp(name, EVERY_FUNCTION))
		event->attr.flags |= ATTR_NO_USER_CHAIN;
	text_copy(event->tracepoint, sizeof(event->tracepoint), name);
	event->attr.config = id;
	event->fires_in_kernel = fires_in_kernel(name);
	/*
	 * With the period, a hit that counts for many, as sched_stat_runtime's does, is one sample.
	 */
	event->attr.sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
	return event_configure(expansion->plan, event, expansion->spec);
}

/*
 * With --device, a glob takes only the tracepoints that can be narrowed to the device. If it
 * matches several systems, it takes only those that belong to the device.
 */
static enum status add_match(const char *name, void *context)
{
	struct expansion *expansion = context;
	const struct device *devices = expansion->plan->settings->devices;
	const char *pattern = expansion->spec->name;
	bool names_system = !strncmp(name, pattern, strcspn(name, ":") + 1);
	struct match match;
	enum status status;

	expansion->matched = true;
	if (!strcmp(name, pattern))
		return add_one(name, expansion);
	if (devices && !names_system && !devices_own(devices, name))
		return STATUS_OK;
	/* A sample of each call in the kernel would drown the tracepoints that were meant. */
	if (!names_system && !strcmp(name, EVERY_FUNCTION))
		return STATUS_OK;
	if (!strcmp(name, NEVER_SAMPLED) || !strcmp(name, NEVER_SEEN)) {
		list_append(expansion->unsampled, sizeof(expansion->unsampled), name);
		return STATUS_OK;
	}
	if (!devices)
		return add_one(name, expansion);
	status = devices_match(devices, name, &match);
	if (status || match.filter[0])
		return status ? status : add_one(name, expansion);
	list_append(expansion->left_out, sizeof(expansion->left_out), name);
	return STATUS_OK;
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
	tracepoints_visit(EVERY_TRACEPOINT, offer, &nearest);
	hint_nearest(nearest.best);
	if (!nearest.best[0])
		hint("a driver's tracepoints appear when its module is loaded; to search: auxtap list WORD");
	return STATUS_USAGE;
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	struct expansion expansion = { .plan = plan, .spec = spec };
	size_t before = plan->count;

	if (!strchr(spec->name, ':') || event_syntax_is_probe(spec->name))
		return false;
	*status = tracefs_require();
	if (!*status)
		*status = tracepoints_visit(spec->name, add_match, &expansion);
	if (expansion.left_out[0] && !plan->adds_extras)
		say("these cannot be narrowed to the device, and are left out unless -e names them: %s",
		    expansion.left_out);
	if (expansion.unsampled[0])
		say("-e %s leaves out what perf events cannot sample: %s", spec->name,
		    expansion.unsampled);
	plan->lacks_event = !*status && !expansion.matched;
	if (plan->lacks_event)
		*status = refuse_unknown(spec->name);
	else if (!*status && plan->count == before && !plan->settings->devices)
		*status = misuse("-e %s has no tracepoint left to record; see auxtap list",
				 spec->name);
	else if (!*status && plan->count == before && strcmp(spec->name, EVERY_TRACEPOINT) != 0)
		*status = misuse("-e %s has nothing for the device; see auxtap list --device DEV",
				 spec->name);
	return true;
}

static void hint_fields(const char *name)
{
	struct tracepoint_format format = { 0 };
	struct tracepoint_field field;
	char names[512] = "", *text = NULL;
	struct cursor fields;
	size_t bytes;

	if (!tracepoint_load(name, "format", &text, &bytes))
		tracepoint_format_parse(&format, (struct span){ (uint8_t *)text, bytes });
	fields = cursor_over(format.fields);
	while (tracepoint_field_next(&fields, &field) > 0)
		if (!starts_with(field.name, "common_"))
			list_append(names, sizeof(names), field.name);
	free(text);
	list_append(names, sizeof(names), "common_pid");
	hint("its fields are %s", names);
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

/* The block layer's tracepoints know a disk only by its number. */
static void describe_disks(struct description *description)
{
	size_t bytes;
	char *text;

	if (path_load("/proc/partitions", MAX_PARTITIONS_BYTES, &text, &bytes))
		return;
	description_append(description, SECTION_DISKS, 0, (struct span){ (uint8_t *)text, bytes });
	free(text);
}

static bool has_tracepoint(const struct plan *plan, const char *prefix)
{
	for_each_event(event, plan)
		if (starts_with(event->tracepoint, prefix))
			return true;
	return false;
}

static enum status describe(const struct plan *plan, const struct event *first,
			    struct description *description)
{
	if (has_tracepoint(plan, "block:"))
		describe_disks(description);
	if (has_tracepoint(plan, "i2c") || has_tracepoint(plan, "smbus:"))
		describe_i2c(description);
	return describe_tracing_data(plan, first, description);
}

const struct pmu_row tracepoint_row = {
	.name = PMU,
	.example = "sched:sched_switch",
	.add_named = add_named,
	.explain = explain,
	.describe = describe,
};
