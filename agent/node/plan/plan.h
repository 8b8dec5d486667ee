/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_PLAN_PLAN_H
#define AUXTAP_AGENT_NODE_PLAN_PLAN_H

#include "agent/node/plan/event.h"

/* Turns requests into events, and opens nothing. Free the plan whatever it returns. */
enum status plan_build(struct plan *plan, const struct plan_settings *settings);
/* For a plan that is built: no sample is to wait longer than this in the kernel. */
void plan_limit_waits(struct plan *plan, uint64_t nap_ns);
/* Sets the flags that say when an event starts, and which tasks inherit it. */
void plan_set_scope(const struct plan *plan, struct event *event);
void plan_free(struct plan *plan);

#endif
