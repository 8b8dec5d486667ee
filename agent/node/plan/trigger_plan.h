/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_PLAN_TRIGGER_PLAN_H
#define AUXTAP_AGENT_NODE_PLAN_TRIGGER_PLAN_H

#include "agent/node/plan/event.h"

/* After the events to record: adds those that the triggers watch, unless the plan has them. */
enum status plan_add_triggers(struct plan *plan);

#endif
