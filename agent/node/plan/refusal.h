/* SPDX-License-Identifier: MIT */
/* The kernel refuses an event with one errno. This names the cause, and the command that fixes it.
 */
#ifndef AUXTAP_AGENT_NODE_PLAN_REFUSAL_H
#define AUXTAP_AGENT_NODE_PLAN_REFUSAL_H

#include "agent/node/plan/pmu.h"

/* Returns STATUS_FAILED. */
enum status explain_refusal(const struct plan *plan, const struct event *event, enum open_step step,
			    int error);

#endif
