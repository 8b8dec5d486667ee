/* SPDX-License-Identifier: MIT */
/* Finds out which PMUs can be recorded, by taking record's own steps short of enabling. */
#ifndef AUXTAP_AGENT_CAPTURE_SURVEY_H
#define AUXTAP_AGENT_CAPTURE_SURVEY_H

#include "agent/pmu/pmu.h"

enum verdict {
	VERDICT_USABLE,
	VERDICT_BLOCKED,
	VERDICT_NOT_BUILT_IN,
	VERDICT_ABSENT,
};

struct finding {
	const char *name;	   /* Of a PMU in sysfs, or of a family that has none there. */
	const struct pmu_row *row; /* NULL if none is built in. */
	enum verdict verdict;
	struct transcript said; /* The cause and its fixes, or the limits of a usable one. */
};

typedef void finding_visitor(const struct finding *finding, void *context);

/* Under SYSFS_PATH it opens nothing, and goes by the files alone. */
void survey_pmus(finding_visitor *visit, void *context);

#endif
