/* SPDX-License-Identifier: MIT */
/*
 * One row for all the PMUs that only count, such as msr, power and those of the uncore. All that it
 * knows of them comes from sysfs. It is not in the PMU table, since -e cannot use it.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_COUNTER_COUNTING_PMU_H
#define AUXTAP_AGENT_NODE_SOURCE_COUNTER_COUNTING_PMU_H

#include "agent/node/plan/pmu.h"

extern const struct pmu_row counting_row;

/* Whether the name is that of such a PMU, or of a numbered family such as "uncore_imc". */
bool counting_pmu_exists(const char *name);
/* Adds the event once for each PMU that its name stands for. */
enum status counting_pmu_add(struct plan *plan, const struct event_spec *spec);

#endif
