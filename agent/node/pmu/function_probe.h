/* SPDX-License-Identifier: MIT */
/*
 * What kprobes and uprobes share. Both go through a PMU and not through tracefs, so a probe lasts
 * only as long as its descriptors.
 */
#ifndef AUXTAP_AGENT_NODE_PMU_FUNCTION_PROBE_H
#define AUXTAP_AGENT_NODE_PMU_FUNCTION_PROBE_H

#include "agent/node/plan/pmu.h"

struct probe_place {
	const char *target; /* A kernel function or a file. NULL if offset is a kernel address. */
	uint64_t offset;
	bool at_return, in_kernel;
};

/* Fails with the row's explanation if the kernel lacks the PMU, which has the row's name. */
enum status function_probe_require(struct plan *plan, const struct pmu_row *row);
enum status function_probe_add(struct plan *plan, const struct pmu_row *row,
			       const struct event_spec *spec, const struct probe_place *place);
/* For a row's complete: refuses the bare name of the PMU, and gives the row's example instead. */
enum status function_probe_complete(struct plan *plan, struct event *event,
				    const struct event_spec *spec);
/* Whether this user may open the PMU's events. It plants no probe. */
enum status function_probe_check(const char *pmu);
/* Explains the refusals that are the same for both PMUs, as a row's explain does. */
bool function_probe_explain(const struct event *event, enum open_step step, int error);

#endif
