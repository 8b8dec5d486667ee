// SPDX-License-Identifier: MIT
#include "agent/node/plan/trigger_events.h"

#include <stdio.h>

#include "agent/node/plan/lookup.h"
#include "agent/node/plan/narrow.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"

enum status trigger_events_parse(struct trigger_events *events, const struct trigger *trigger,
				 const char *text, size_t length)
{
	size_t name_length = MIN(strcspn(text, " \t"), length);
	const char *rest = text + name_length + strspn(text + name_length, " \t");

	snprintf(events->name, sizeof(events->name), "%.*s", (int)name_length, text);
	events->by_device = !strcmp(events->name, "aer");
	if (events->by_device)
		text_copy(events->name, sizeof(events->name), "ras:aer_event");
	if (name_length >= sizeof(events->name) || !strchr(events->name, ':'))
		return trigger_refuse(trigger->text);
	if (rest >= text + length)
		return STATUS_OK;
	if (!starts_with(rest, "if ") || rest + strlen("if ") >= text + length)
		return trigger_refuse(trigger->text);
	rest += strlen("if ");
	events->filter = strndup(rest, (size_t)(text + length - rest));
	return events->filter ? STATUS_OK : fail("out of memory");
}

/* A group stays in one buffer, so a member cannot move to a trigger's. */
static bool is_in_group(const struct event *event)
{
	return event->leader != event || (event->next && event->next->leader == event);
}

static bool record_same_hits(const struct event *a, const struct event *b)
{
	return a->tracepoint[0] && !strcmp(a->tracepoint, b->tracepoint) && !is_in_group(a) &&
	       !a->on_demand && !a->cgroup && a->attr.sample_period == 1 &&
	       !(a->attr.flags & (ATTR_FREQ | ATTR_EXCLUDE_KERNEL)) &&
	       !strcmp(a->filter ? a->filter : "", b->filter ? b->filter : "");
}

/*
 * If an earlier event records the same hits as last, the plan's last event, removes last. Returns
 * the one that remains.
 */
static struct event *merge_with_duplicate(struct plan *plan, struct event *last)
{
	struct event *duplicate = NULL, *before = NULL;

	for (struct event *event = plan->events; event && event != last; event = event->next) {
		if (!duplicate && !event_follows_tasks(plan, event) &&
		    record_same_hits(event, last))
			duplicate = event;
		before = event;
	}
	if (!duplicate)
		return last;
	events_free(last);
	before->next = NULL;
	plan->last = before;
	plan->count--;
	return duplicate;
}

/* A trigger watches whole CPUs, since the fault may show in any task. */
static enum status set_up(const struct plan *plan, const struct trigger_events *events,
			  struct event *event)
{
	/*
	 * It has a name of its own, so that readers do not count twice a hit that -e records too.
	 */
	snprintf(event->name, sizeof(event->name), "trigger/%.240s",
		 event->tracepoint[0] ? event->tracepoint : events->name);
	event->is_rare = events->is_rare;
	event->filter = events->filter;
	event->cpu_wide = !plan->per_thread;
	event->sifted = false;
	event_take_every_hit(event);
	/*
	 * The kernel writes a hit for pinned events last. So an -e has it too by the time that the
	 * trigger wakes the agent, which may end the window at once.
	 */
	if (event->tracepoint[0] && events->fires_trigger)
		event->attr.flags |= ATTR_PINNED;
	if (events->by_device && plan->settings->devices)
		return event_narrow(plan, event);
	return STATUS_OK;
}

enum status trigger_events_plan(struct trigger_events *events, const struct trigger *trigger,
				struct plan *plan)
{
	struct event **added = plan_end(plan), *first;
	size_t before = plan->count;
	enum status status = lookup_name(plan, events->name);

	for (struct event *event = *added; event && !status; event = event->next)
		status = set_up(plan, events, event);
	if (status)
		return status;
	if (!*added)
		return misuse("--trigger: \"%s\" matches nothing", trigger->text);
	events->count = plan->count - before;
	/* An event that -e records on some CPUs must not come to be recorded on all. */
	first = events->count == 1 && !(events->on_all_cpus && plan->settings->cpus_given)
			? merge_with_duplicate(plan, *added)
			: *added;
	events->first = first->number;
	for (size_t i = 0; first && i < events->count; i++, first = first->next) {
		if (!first->trigger) {
			first->trigger = trigger;
			first->buffer_owner = events->shares ? events->shares : events;
		}
		events->buffer_owner = first->buffer_owner;
		first->fires_trigger |= events->fires_trigger;
		if (events->nap_ns && (!first->nap_ns || events->nap_ns < first->nap_ns))
			first->nap_ns = events->nap_ns;
		if (events->fires_trigger || events->nap_ns)
			event_notice_hits_soon(first);
		if (events->on_all_cpus)
			machine_online_cpus(&first->cpus);
	}
	return STATUS_OK;
}
