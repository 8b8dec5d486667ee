/* SPDX-License-Identifier: MIT */
/* Fits a plan to the running kernel and to this user's rights, by trial opens. */
#ifndef AUXTAP_AGENT_NODE_PLAN_PROBE_H
#define AUXTAP_AGENT_NODE_PLAN_PROBE_H

#include "agent/node/plan/event.h"

void plan_probe(struct plan *plan);
/* One step of that: leaves the kernel out, for a user who may not see it. */
void plan_keep_to_allowed_levels(struct plan *plan);

/* An event that traces the kernel's instructions, or NULL. Known after the probe. */
const struct event *plan_kernel_code_tracer(const struct plan *plan);

#endif
