/* SPDX-License-Identifier: MIT */
/* Puts stacks, registers, branches and the clock into the events of a plan. */
#ifndef AUXTAP_AGENT_NODE_PLAN_SAMPLE_FIELDS_H
#define AUXTAP_AGENT_NODE_PLAN_SAMPLE_FIELDS_H

#include "agent/node/plan/event.h"

/* For each event that writes samples. */
enum status sample_fields_apply(struct plan *plan, struct event *event,
				const struct event_spec *spec);
/* For every attr in a capture: events on different clocks cannot share a buffer. */
void attr_use_clock(struct perf_attr *attr, const struct sample_settings *settings);
/* Refuses what the plan's events, taken together, cannot give. */
enum status sample_fields_check(const struct plan *plan);
/*
 * Adds Arm's vector-length register, vg, to each event that accepts it in a trial open. Fails if
 * the user named vg and an event does not accept it.
 */
enum status sample_fields_probe(struct plan *plan);

#endif
