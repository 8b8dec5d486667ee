// SPDX-License-Identifier: MIT
#include "agent/node/plan/trigger_plan.h"

#include <stdio.h>

#include "agent/node/plan/lookup.h"
#include "agent/node/plan/narrow.h"
#include "agent/node/plan/trigger.h"
#include "proto/base/text.h"

/* A group stays in one buffer, so a member cannot move to a trigger's. */
static bool is_in_group(const struct event *event)
{
	return event->leader != event || (event->next && event->next->leader == event);
}

static bool are_twins(const struct event *a, const struct event *b)
{
	return !strcmp(a->tracepoint, b->tracepoint) && !is_in_group(a) &&
	       a->attr.sample_period == 1 && !(a->attr.flags & (ATTR_FREQ | ATTR_EXCLUDE_KERNEL)) &&
	       !strcmp(a->filter ? a->filter : "", b->filter ? b->filter : "");
}

/* Takes back last, the plan's last event, if an earlier one records the same hits. Returns the
 * survivor.
 */
static struct event *merge_with_twin(struct plan *plan, struct event *last)
{
	struct event *twin = NULL, *before = NULL;

	for (struct event *event = plan->events; event && event != last; event = event->next) {
		if (!twin && !event_follows_tasks(plan, event) && are_twins(event, last))
			twin = event;
		before = event;
	}
	if (!twin)
		return last;
	events_free(last);
	before->next = NULL;
	plan->last = before;
	plan->count--;
	return twin;
}

/* A fault is the machine's, whichever task it falls to. */
static enum status set_up(const struct plan *plan, const struct trigger *trigger,
			  struct event *event)
{
	/* Under its own name, so that a hit that -e records too is not counted twice. */
	snprintf(event->name, sizeof(event->name), "trigger/%.240s", event->tracepoint);
	event->only_for_trigger = true;
	event->filter = trigger->filter;
	event->cpu_wide = !plan->per_thread;
	event->attr.sample_period = 1;
	event->attr.sample_type |= PERF_SAMPLE_PERIOD;
	event->attr.flags &= ~ATTR_FREQ;
	if (trigger->by_device && plan->settings->devices)
		return event_narrow(event, plan->settings->devices);
	return STATUS_OK;
}

static enum status add_events(struct plan *plan, struct trigger *trigger)
{
	struct event **added = plan_end(plan), *first;
	struct event_spec spec = { 0 };
	size_t before = plan->count;
	enum status status;

	text_copy(spec.text, sizeof(spec.text), trigger->event);
	text_copy(spec.name, sizeof(spec.name), trigger->event);
	status = lookup_event(plan, &spec);
	for (struct event *event = *added; event && !status; event = event->next)
		status = set_up(plan, trigger, event);
	if (status)
		return status;
	if (!*added)
		return misuse("--trigger: \"%s\" matches nothing", trigger->text);
	trigger->event_count = plan->count - before;
	first = trigger->event_count == 1 ? merge_with_twin(plan, *added) : *added;
	trigger->first_event = first->number;
	for (size_t i = 0; first && i < trigger->event_count; i++, first = first->next) {
		if (!first->trigger)
			first->trigger = trigger;
		/* Each hit wakes us, where a sample usually waits for its buffer to fill. */
		if (trigger->kind == TRIGGER_EVENT)
			first->attr.wakeup_watermark = 1;
	}
	return STATUS_OK;
}

enum status plan_add_triggers(struct plan *plan)
{
	enum status status = STATUS_OK;

	for (struct trigger *trigger = plan->settings->triggers; trigger && !status;
	     trigger = trigger->next) {
		if (trigger->kind == TRIGGER_LOG)
			plan->kernel_log = true;
		else
			status = add_events(plan, trigger);
	}
	return status;
}
