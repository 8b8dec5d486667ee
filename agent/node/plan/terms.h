/* SPDX-License-Identifier: MIT */
/* The terms between an event's slashes: perf's generic ones, and those of its PMU in sysfs. */
#ifndef AUXTAP_AGENT_NODE_PLAN_TERMS_H
#define AUXTAP_AGENT_NODE_PLAN_TERMS_H

#include "agent/node/plan/event.h"
#include "proto/perf/pmu_format.h"

enum status event_apply_term(struct event *event, const struct event_term *term);
/* Makes the user's terms win over an alias's, also when they stand before it. */
enum status event_reapply_format_terms(struct event *event, const struct event_spec *spec);
bool spec_has_term(const struct event_spec *spec, const char *name);

/* value is a period, or samples a second. */
void event_set_period(struct event *event, uint64_t value, bool is_frequency);

bool pmu_has_term(const char *pmu, const char *name);
/* These go by the PMU's format folder. Without such a term they return -ENOENT, or get 0. */
int pmu_term_field(const char *pmu, const char *name, struct pmu_field *field);
int event_set_term(struct event *event, const char *name, uint64_t value);
uint64_t event_get_term(const struct event *event, const char *name);

#endif
