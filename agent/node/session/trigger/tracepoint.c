// SPDX-License-Identifier: MIT
/* Fires on each hit of a tracepoint, a probe or a watchpoint. */
#include "agent/node/plan/trigger_events.h"

static enum status parse(struct trigger *trigger, const char *rest)
{
	struct trigger_events *events = trigger->state;

	events->fires_trigger = events->is_rare = true;
	return trigger_events_parse(events, trigger, rest, strlen(rest));
}

static enum status plan_events(struct trigger *trigger, struct plan *plan)
{
	return trigger_events_plan(trigger->state, trigger, plan);
}

static bool see_hit(struct trigger *trigger, const struct hit *hit)
{
	return trigger_events_have(trigger->state, hit);
}

const struct trigger_row tracepoint_trigger = {
	.word = "aer",
	.prefix = "",
	.usage = "aer, SYSTEM:EVENT [if FILTER]",
	.state_bytes = sizeof(struct trigger_events),
	.parse = parse,
	.plan = plan_events,
	.see_hit = see_hit,
};
