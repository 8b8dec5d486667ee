/* SPDX-License-Identifier: MIT */
/* Tells apart the kernel's reasons for EACCES and EPERM. */
#ifndef AUXTAP_AGENT_NODE_PLAN_PERMISSION_H
#define AUXTAP_AGENT_NODE_PLAN_PERMISSION_H

#include "agent/node/plan/event.h"

void explain_permission(const struct plan *plan, const struct event *event, int error);

#endif
