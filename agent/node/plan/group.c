// SPDX-License-Identifier: MIT
#include "agent/node/plan/group.h"

#include "agent/node/plan/pmu.h"
#include "agent/node/plan/terms.h"

#define LEADER_FLAGS (ATTR_DISABLED | ATTR_ENABLE_ON_EXEC | ATTR_PINNED)
#define UNNAMED	     "{anon_group}"

static void renumber(struct plan *plan)
{
	plan->count = 0;
	plan->last = NULL;
	for_each_event(event, plan) {
		event->number = plan->count++;
		plan->last = event;
	}
}

/* Whether the event is the first in the list of a PMU that needs a group of its own. */
static bool starts_part(const struct event *list, const struct event *event)
{
	return event->row->splits_groups && event_first_of_its_pmu(list, event);
}

/*
 * Appends those events of the list that belong to one PMU and, if asked, those that can join any
 * PMU's group.
 */
static enum status add_part(struct plan *plan, const struct event *list, const struct event *part,
			    bool with_others)
{
	for (const struct event *event = list; event; event = event->next) {
		struct event *copy = NULL;
		enum status status;

		if (event->row->splits_groups ? strcmp(event->pmu, part->pmu) != 0 : !with_others)
			continue;
		status = event_add(plan, event->row, event->pmu, 0, event->name, &copy);
		if (status)
			return status;
		*copy = *event;
		copy->next = NULL;
		copy->leader = copy;
		copy->number = plan->count - 1;
		copy->made_filter = NULL;
		copy->probe_target = event->probe_target ? strdup(event->probe_target) : NULL;
		if (event->probe_target && !copy->probe_target)
			return fail("out of memory");
		cpu_set_intersect(&copy->cpus, &part->cpus);
		if (event->made_filter && event_take_filter(copy, strdup(event->made_filter)))
			return STATUS_FAILED;
	}
	return STATUS_OK;
}

static enum status split(struct plan *plan, struct event **first)
{
	enum status status = STATUS_OK;
	struct event *list = *first;
	size_t parts = 0;

	for (const struct event *event = list; event; event = event->next)
		parts += starts_part(list, event);
	/*
	 * A group that a tracer leads is not split: the tracer is opened once, and on each CPU it
	 * leads the members that exist there.
	 */
	if (parts < 2 || list->row->aux)
		return STATUS_OK;
	*first = NULL;
	renumber(plan);
	/* A thread's events are tied to no CPU, so a second copy would sample it twice. */
	for (const struct event *event = list; event && !status; event = event->next)
		if (starts_part(list, event))
			status = add_part(plan, list, event, !plan->per_thread || !*first);
	events_free(list);
	return status;
}

/* With :S only the leader samples, and each sample holds the counts of the whole group. */
static enum status read_with_leader(struct event *member)
{
	size_t count = 1;

	for (const struct event *event = member->leader; event != member; event = event->next)
		count += event->leader == member->leader;
	if (count > PERF_MAX_READ_GROUP)
		return misuse("%s passes the limit of %d events in a group with :S", member->name,
			      PERF_MAX_READ_GROUP);
	member->leader->attr.read_format |= PERF_FORMAT_GROUP;
	member->attr.sample_period = 0;
	/* perf shows the rise of its count as its period. */
	member->attr.sample_type |= PERF_SAMPLE_PERIOD;
	member->attr.flags &= ~ATTR_FREQ;
	return STATUS_OK;
}

/* A member's leader is the first event of its group with which it shares a CPU. */
static enum status join(struct event *group, struct event *member)
{
	for (struct event *leader = group; leader != member; leader = leader->next) {
		struct cpu_set shared = leader->cpus;

		cpu_set_intersect(&shared, &member->cpus);
		if (leader->leader != leader || !cpu_set_count(&shared))
			continue;
		if (member->row->aux || leader->cpu_wide || leader->sifted != member->sifted)
			return misuse("%s cannot follow %s in a group; give it an -e of its own",
				      member->name, leader->name);
		member->leader = leader;
		member->cpus = shared;
		member->attr.flags &= ~ATTR_PINNED;
		return leader->attr.sample_type & PERF_SAMPLE_READ ? read_with_leader(member)
								   : STATUS_OK;
	}
	return STATUS_OK;
}

enum status group_form(struct plan *plan, struct event **first)
{
	enum status status = split(plan, first);

	for (struct event *event = *first; event && !status; event = event->next)
		status = join(*first, event);
	return status;
}

void group_remove(struct plan *plan, struct event *event)
{
	struct event **link = &plan->events, *heir = NULL;

	while (*link != event)
		link = &(*link)->next;
	*link = event->next;
	for (struct event *member = event->next; member; member = member->next) {
		if (member->leader != event)
			continue;
		heir = heir ? heir : member;
		member->leader = heir;
	}
	if (heir)
		heir->attr.flags |= event->attr.flags & LEADER_FLAGS;
	if (heir && event->attr.read_format & PERF_FORMAT_GROUP) {
		event_set_period(heir, event->attr.sample_period, event->attr.flags & ATTR_FREQ);
		heir->attr.sample_type |= PERF_SAMPLE_READ;
		heir->attr.read_format |= PERF_FORMAT_GROUP;
	}
	event->next = NULL;
	events_free(event);
	renumber(plan);
}

/*
 * In perf.data a group is a run of consecutive events. Returns its length, or 0 for an event that
 * leads no group.
 */
static uint32_t run_length(const struct event *leader)
{
	uint32_t length = 0;

	for (const struct event *event = leader; event && event->leader == leader;
	     event = event->next)
		length++;
	return length > 1 ? length : 0;
}

static uint32_t count_groups(const struct plan *plan)
{
	uint32_t count = 0;

	for_each_event(event, plan)
		count += run_length(event) > 0;
	return count;
}

static void put_groups(struct packer *packer, const void *context)
{
	const struct plan *plan = context;

	put_u32(packer, count_groups(plan));
	for_each_event(event, plan) {
		if (!run_length(event))
			continue;
		put_text(packer, UNNAMED);
		put_u32(packer, (uint32_t)event->number);
		put_u32(packer, run_length(event));
	}
}

void describe_groups(const struct plan *plan, struct description *description)
{
	if (count_groups(plan))
		description_pack(description, SECTION_PERF_FEATURE, PERF_FEATURE_GROUP_DESC,
				 put_groups, plan);
}
