/* SPDX-License-Identifier: MIT */
/* Finds out which PMUs can be recorded, by taking record's own steps short of enabling. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_PMU_CHECK_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_PMU_CHECK_H

#include "agent/node/plan/pmu.h"

enum verdict {
	VERDICT_USABLE,
	VERDICT_BLOCKED,
	VERDICT_NOT_BUILT_IN,
	VERDICT_ABSENT,
	VERDICT_COUNTS, /* It is for --counter. None of its events was tried. */
};

struct pmu_check {
	const char *name; /* Of a PMU in sysfs, or of a family that has none there. */
	const char *row;  /* The name of its row, or NULL if none is built in. */
	enum verdict verdict;
	struct transcript said; /* The cause and its fixes, or the limits of a usable one. */
};

typedef void pmu_check_visitor(const struct pmu_check *check, void *context);

/* Under SYSFS_PATH it opens nothing, and goes by the files alone. */
void pmu_check_all(pmu_check_visitor *visit, void *context);

#endif
