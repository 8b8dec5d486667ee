/* SPDX-License-Identifier: MIT */
/* Keeps a plan's events to a cgroup, to one privilege level, or off auxtap's own threads. */
#ifndef AUXTAP_AGENT_NODE_PLAN_SCOPE_H
#define AUXTAP_AGENT_NODE_PLAN_SCOPE_H

#include "agent/base/board_rows.h"
#include "agent/node/plan/event.h"

/* For a plan that has no triggers and no sideband yet, since those must see every task. */
enum status plan_apply_scope(struct plan *plan);

/* Names the events that a modifier or --all-user keeps from ever being hit. */
void plan_warn_of_silent_events(const struct plan *plan);

/* Whether the event sees only some tasks, although its attr is like that of one that sees all. */
bool event_hides_its_scope(const struct plan *plan, const struct event *event);

#endif
