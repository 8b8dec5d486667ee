/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_PLAN_LOOKUP_H
#define AUXTAP_AGENT_NODE_PLAN_LOOKUP_H

#include "agent/node/plan/event.h"

/* Finds the row that a name belongs to, and adds the one or more events that it stands for. */
enum status lookup_event(struct plan *plan, const struct event_spec *spec);
/* Says that the machine lacks a PMU of a row, and why. */
enum status refuse_absent(const struct pmu_row *row, const char *name);

#endif
