// SPDX-License-Identifier: MIT
#include "agent/node/source/counter/counter_plan.h"

#include <stdlib.h>

#include "agent/node/plan/lookup.h"
#include "agent/node/plan/plan.h"
#include "agent/node/plan/scope.h"
#include "agent/node/source/counter/counting_pmu.h"
#include "agent/node/source/pseudo_event.h"
#include "platform/fs/sysfs.h"
#include "proto/format/counter.h"

#define DEFAULT_INTERVAL_NS (100 * NS_PER_MS)
#define READ_FORMAT	    (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define COUNTING_FLAGS	    (EXCLUDE_LEVELS | EXCLUDE_SIDES | ATTR_EXCLUDE_IDLE | ATTR_PINNED)

static const struct pseudo_event readings_event = {
	.name = "counters",
	.source = COUNTER_SOURCE,
	.id = COUNTER_EVENT_ID,
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
	.flags = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV,
};

/* The rows plan an event that samples. This keeps only what says which event it is. */
static enum status make_counting(struct event *event)
{
	const struct perf_attr planned = event->attr;

	if (event->row->aux)
		return misuse("--counter %s: it makes a trace and counts nothing; give it to -e",
			      event->name);
	/* A task that inherits a probe cannot fork. */
	if (event->probe_target || event->sifted)
		return misuse("--counter %s: a probe records each hit; give it to -e", event->name);
	if (event->number == MAX_COUNTERS)
		return misuse("--counter: %s passes the limit of %d counters", event->name,
			      MAX_COUNTERS);
	event->attr = (struct perf_attr){
		.type = planned.type,
		.size = planned.size,
		.config = planned.config,
		.config1 = planned.config1,
		.config2 = planned.config2,
		.config3 = planned.config3,
		.config4 = planned.config4,
		.bp_type = planned.bp_type,
		.read_format = READ_FORMAT,
		.flags = planned.flags & COUNTING_FLAGS,
	};
	event->best_precision = false;
	return STATUS_OK;
}

/* The kernel runs a group on one piece of hardware, and all of it on the same CPUs or tasks. */
static bool can_lead(const struct event *leader, const struct event *member)
{
	if (leader->leader != leader || leader->cpu_wide != member->cpu_wide ||
	    memcmp(&leader->cpus, &member->cpus, sizeof(leader->cpus)) != 0)
		return false;
	return leader->row != member->row || !leader->row->splits_groups ||
	       !strcmp(leader->pmu, member->pmu);
}

static enum status join_group(struct event *first, struct event *member)
{
	struct event *leader = first;
	size_t size = 0;

	while (leader != member && !can_lead(leader, member))
		leader = leader->next;
	if (leader == member)
		return STATUS_OK;
	member->leader = leader;
	member->attr.flags &= ~ATTR_PINNED;
	leader->attr.read_format |= PERF_FORMAT_GROUP;
	for (const struct event *event = leader; event; event = event->next)
		size += event->leader == leader;
	if (size > PERF_MAX_GROUP_COUNTS)
		return misuse("--counter: %s passes the limit of %d counters in a group",
			      member->name, PERF_MAX_GROUP_COUNTS);
	return STATUS_OK;
}

static enum status add_spec(struct plan *counters, const struct event_spec *spec)
{
	if (source_row_named(spec->name))
		return misuse("--counter %s: it is no perf event; give it to -e", spec->name);
	return (counting_pmu_exists(spec->name) ? counting_pmu_add : lookup_event)(counters, spec);
}

static enum status add_list(struct plan *counters, const char *text)
{
	struct event_syntax syntax = { .at = text };
	struct event **group = &counters->events;
	enum status status = STATUS_OK;
	struct event_spec spec;
	int found = 0;

	while (!status && (found = event_syntax_next(&syntax, &spec)) > 0) {
		struct event **added = plan_end(counters);

		group = spec.follows ? group : added;
		status = add_spec(counters, &spec);
		for (struct event *event = *added; event && !status; event = event->next) {
			status = make_counting(event);
			if (!status && (spec.follows || syntax.in_group))
				status = join_group(*group, event);
		}
	}
	return found < 0 ? refuse_event_syntax("--counter", text, &syntax) : status;
}

enum status counters_plan(struct plan *plan)
{
	const struct counter_settings *asked = &plan->settings->counters;
	enum status status = STATUS_OK;
	struct plan *counters;

	if (!asked->count)
		return asked->interval_ns ? misuse("--interval applies only to --counter")
					  : STATUS_OK;
	if (plan->settings->has_cgroups)
		return misuse("-G does not apply to --counter; give a command or -p instead");
	counters = plan->counters = malloc(sizeof(*counters));
	if (!counters)
		return fail("out of memory");
	*counters = (struct plan){ .settings = plan->settings,
				   .cpus = plan->cpus,
				   .per_thread = plan->per_thread };
	for (size_t i = 0; i < asked->count && !status; i++)
		status = add_list(counters, asked->texts[i]);
	if (!status && BOARD_HAS_SCOPE_OPTIONS)
		status = plan_apply_scope(counters);
	if (!status)
		plan_warn_of_silent_events(counters);
	for_each_event(event, counters) {
		if (!status && !cpu_set_count(&event->cpus))
			status = misuse("--counter %s: %s covers none of the CPUs to trace",
					event->name, event->pmu);
		plan_set_scope(counters, event);
	}
	return status;
}

uint64_t counters_interval_ns(const struct plan *counters)
{
	uint64_t asked_ns = counters->settings->counters.interval_ns;

	return asked_ns ? asked_ns : DEFAULT_INTERVAL_NS;
}

/*
 * Reads a file that describes the event's alias, such as NAME.unit. It is empty if there is none.
 */
static void read_trait(char *text, size_t size, const struct event *event, const char *trait)
{
	if (!event->alias[0] ||
	    sysfs_text(text, size, SYSFS_PMUS "/%s/events/%s.%s", event->pmu, event->alias, trait))
		text[0] = '\0';
}

static void put_entry(struct packer *packer, const void *entry)
{
	counter_entry_put(packer, entry);
}

static bool is_clock(const struct perf_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

void counters_describe(const struct plan *counters, struct description *description)
{
	for_each_event(event, counters) {
		struct counter_entry entry = { .interval_ns = counters_interval_ns(counters) };
		char snapshot[8];

		text_copy(entry.name, sizeof(entry.name), event->name);
		read_trait(entry.unit, sizeof(entry.unit), event, "unit");
		read_trait(entry.scale, sizeof(entry.scale), event, "scale");
		read_trait(snapshot, sizeof(snapshot), event, "snapshot");
		entry.flags = snapshot[0] == '1' ? COUNTER_SNAPSHOT : 0;
		if (is_clock(&event->attr))
			text_copy(entry.unit, sizeof(entry.unit), "ns");
		description_pack(description, SECTION_COUNTERS, 0, put_entry, &entry);
	}
	describe_pseudo_event(description, counters, &readings_event);
}
