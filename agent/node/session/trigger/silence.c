// SPDX-License-Identifier: MIT
/* Fires when a tracepoint has had no hit for a time, and again only after another hit. */
#include "agent/node/plan/trigger_events.h"
#include "platform/base/clock.h"

#define MAX_SILENCE_NS (365 * NS_PER_DAY)

struct silence {
	struct trigger_events events;
	uint64_t length_ns;
};

static enum status parse(struct trigger *trigger, const char *rest)
{
	struct silence *silence = trigger->state;
	const char *comma = strrchr(rest, ',');

	if (!comma || parse_duration(comma + 1 + strspn(comma + 1, " "), &silence->length_ns) ||
	    silence->length_ns < NS_PER_MS || silence->length_ns > MAX_SILENCE_NS)
		return misuse(
			"--trigger: got \"%s\", expected it to end in a time from 1 ms to 365 d, as in silence:i2c:i2c_result,5s",
			trigger->text);
	return trigger_events_parse(&silence->events, trigger, rest, (size_t)(comma - rest));
}

static enum status plan_events(struct trigger *trigger, struct plan *plan)
{
	struct silence *silence = trigger->state;

	silence->events.is_rare = true;
	return trigger_events_plan(&silence->events, trigger, plan);
}

static void start(struct trigger *trigger, uint64_t now_ns)
{
	const struct silence *silence = trigger->state;

	trigger->due_ns = now_ns + silence->length_ns;
}

static bool see_hit(struct trigger *trigger, const struct hit *hit)
{
	const struct silence *silence = trigger->state;
	/* Hits that a full buffer has lost are no silence. */
	uint64_t lost_until_ns = trigger_events_lost_until(&silence->events, hit);
	bool is_own = trigger_events_have(&silence->events, hit);
	uint64_t due_ns = MAX(is_own ? hit->time_ns : 0, lost_until_ns) + silence->length_ns;

	/* CPUs are drained in turn, so a hit may be older than the last one. */
	if (trigger->due_ns == CLOCK_NEVER ? is_own : trigger->due_ns < due_ns)
		trigger->due_ns = due_ns;
	return false;
}

const struct trigger_row silence_trigger = {
	.prefix = "silence:",
	.usage = "silence:SYSTEM:EVENT,TIME",
	.state_bytes = sizeof(struct silence),
	.parse = parse,
	.plan = plan_events,
	.start = start,
	.see_hit = see_hit,
};
