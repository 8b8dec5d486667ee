/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_PLAN_LOOKUP_H
#define AUXTAP_AGENT_NODE_PLAN_LOOKUP_H

#include "agent/node/plan/event.h"

/* Finds the row that a name belongs to, and adds the one or more events that it stands for. */
enum status lookup_event(struct plan *plan, const struct event_spec *spec);
/* Says that the machine lacks a PMU of a row, and why. */
enum status refuse_absent(const struct pmu_row *row, const char *name);
/* The same for a name with no terms and no modifiers. */
enum status lookup_name(struct plan *plan, const char *name);
/* Adds the event that samples the CPUs when the user names none. */
enum status lookup_default(struct plan *plan);

/* Whether the row is a tracer of devices, and one of its PMUs can trace this one. */
bool family_sees(const struct pmu_row *row, const struct device *device);

/* Says where in the text of an option the parser has stopped, and why. */
enum status refuse_event_syntax(const char *option, const char *text,
				const struct event_syntax *syntax);

#endif
