/* SPDX-License-Identifier: MIT */
/*
 * The events that a trigger watches: "EVENT" or "EVENT if FILTER", where EVENT is a tracepoint, a
 * glob of tracepoints, a probe or a watchpoint.
 */
#ifndef AUXTAP_AGENT_NODE_PLAN_TRIGGER_EVENTS_H
#define AUXTAP_AGENT_NODE_PLAN_TRIGGER_EVENTS_H

#include "agent/node/plan/trigger.h"

struct trigger_events {
	char name[EVENT_TEXT_SIZE];
	char *filter;	/* NULL for none. */
	bool by_device; /* --device narrows them. */
	/* The row sets these. The first three are as in struct event. */
	bool fires_trigger, is_rare;
	uint64_t nap_ns;
	bool on_all_cpus;		     /* Even outside -C. */
	const struct trigger_events *shares; /* If set, they use the buffers of those events. */

	size_t first, count;	  /* Their places in the plan. */
	const void *buffer_owner; /* It is another trigger's, if that watched them first. */
};

/* From the first length characters of text. */
enum status trigger_events_parse(struct trigger_events *events, const struct trigger *trigger,
				 const char *text, size_t length);
/* Adds them to the plan, unless it has them, and gives them buffers of their own. */
enum status trigger_events_plan(struct trigger_events *events, const struct trigger *trigger,
				struct plan *plan);

static inline bool trigger_events_have(const struct trigger_events *events, const struct hit *hit)
{
	return hit->event - events->first < events->count;
}

/* The time up to which hits of these events may be lost, as any hit in their buffer shows; or 0. */
static inline uint64_t trigger_events_lost_until(const struct trigger_events *events,
						 const struct hit *hit)
{
	return hit->buffer_owner == events->buffer_owner ? hit->lost_until_ns : 0;
}

#endif
