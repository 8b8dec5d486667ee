/* SPDX-License-Identifier: MIT */
/* What --device does to a plan. */
#ifndef AUXTAP_AGENT_NODE_PLAN_NARROW_H
#define AUXTAP_AGENT_NODE_PLAN_NARROW_H

#include "agent/node/plan/event.h"

/*
 * After the last -e: adds the devices' tracepoints unless an -e has chosen some, joins each one's
 * filter to the user's, and says what cannot be kept to the devices.
 */
enum status plan_narrow(struct plan *plan);

/* The same for one tracepoint. */
enum status event_narrow(const struct plan *plan, struct event *event);

#endif
