/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_PMU_SOFTWARE_H
#define AUXTAP_AGENT_NODE_PMU_SOFTWARE_H

#include "agent/node/plan/event.h"

/* Turns a core event into cpu-clock, with its CPUs and settings. */
void software_make_clock(struct event *event);

#endif
