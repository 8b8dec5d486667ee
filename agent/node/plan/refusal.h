/* SPDX-License-Identifier: MIT */
/*
 * The kernel refuses an event with one errno. This names the cause, and the command that fixes it.
 */
#ifndef AUXTAP_AGENT_NODE_PLAN_REFUSAL_H
#define AUXTAP_AGENT_NODE_PLAN_REFUSAL_H

#include "agent/node/plan/pmu.h"

/* Returns STATUS_FAILED. */
enum status explain_refusal(const struct plan *plan, const struct event *event, enum open_step step,
			    int error);

/*
 * The kernel refuses a member of a group whose thread has just ended, or has just started another.
 * Returns whether to open the group again from its leader, after so many tries.
 */
bool refusal_may_pass(const struct plan *plan, const struct event *event, int error,
		      unsigned int tries);

#endif
