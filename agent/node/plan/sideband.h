/* SPDX-License-Identifier: MIT */
/* The sideband is an event that counts nothing, but reports tasks and their maps. */
#ifndef AUXTAP_AGENT_NODE_PLAN_SIDEBAND_H
#define AUXTAP_AGENT_NODE_PLAN_SIDEBAND_H

#include "agent/node/plan/event.h"

/* Adds it as plan->sideband, unless no event has anything to do with tasks. */
enum status plan_add_sideband(struct plan *plan);

#endif
