/* SPDX-License-Identifier: MIT */
/* Turns --counter into a plan of its own, whose events count and take no samples. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_COUNTER_COUNTER_PLAN_H
#define AUXTAP_AGENT_NODE_SOURCE_COUNTER_COUNTER_PLAN_H

#include "agent/node/plan/event.h"
#include "agent/store/description.h"

/* Sets plan->counters, if any were asked for. */
enum status counters_plan(struct plan *plan);
uint64_t counters_interval_ns(const struct plan *counters);
void counters_describe(const struct plan *counters, struct description *description);

#endif
