/* SPDX-License-Identifier: MIT */
/* Groups: events that the kernel puts on a PMU together or not at all. */
#ifndef AUXTAP_AGENT_NODE_PLAN_GROUP_H
#define AUXTAP_AGENT_NODE_PLAN_GROUP_H

#include "agent/node/plan/event.h"
#include "agent/store/description.h"

/* Makes a group of the plan's last events, from *first on, or one for each core PMU in them. */
enum status group_form(struct plan *plan, struct event **first);
/* Takes an event out of the plan and frees it. If it led a group, the next member does. */
void group_remove(struct plan *plan, struct event *event);
void describe_groups(const struct plan *plan, struct description *description);

#endif
