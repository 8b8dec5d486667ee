/* SPDX-License-Identifier: MIT */
/* Aliases: the events that a PMU names in its events folder in sysfs. */
#ifndef AUXTAP_AGENT_NODE_PLAN_ALIAS_H
#define AUXTAP_AGENT_NODE_PLAN_ALIAS_H

#include "agent/node/plan/event.h"
#include "proto/base/text.h"

bool pmu_has_alias(const char *pmu, const char *name);
void pmu_offer_aliases(const char *pmu, struct nearest *nearest);
/* Applies the terms that the alias stands for on the event's PMU. */
enum status event_apply_alias(struct event *event, const char *name);

#endif
