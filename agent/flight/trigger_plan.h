/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_FLIGHT_TRIGGER_PLAN_H
#define AUXTAP_AGENT_FLIGHT_TRIGGER_PLAN_H

#include "agent/pmu/event.h"

/* After the events to record: adds those that the triggers watch, unless the plan has them. */
enum status plan_add_triggers(struct plan *plan);

#endif
