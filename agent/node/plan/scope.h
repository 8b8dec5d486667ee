/* SPDX-License-Identifier: MIT */
/* Keeps a plan's events to a cgroup, to one privilege level, or off auxtap's own threads. */
#ifndef AUXTAP_AGENT_NODE_PLAN_SCOPE_H
#define AUXTAP_AGENT_NODE_PLAN_SCOPE_H

#include "agent/node/plan/event.h"
#include "board.h"

/* Whether the board lists the options that ask for all this. If not, the code is left out. */
#define OR_IS_SCOPE(name)	|| !__builtin_strcmp(#name, "scope")
#define BOARD_HAS_SCOPE_OPTIONS (false BOARD_RECORD_OPTIONS(OR_IS_SCOPE))

/* For a plan that has no triggers and no sideband yet, since those must see every task. */
enum status plan_apply_scope(struct plan *plan);

/* Whether the event sees only some tasks, although its attr is like that of one that sees all. */
bool event_hides_its_scope(const struct plan *plan, const struct event *event);

#endif
