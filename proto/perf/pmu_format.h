/* SPDX-License-Identifier: MIT */
/* Where a term's value goes in an attr, as a PMU's format folder says: "config1:0-7,32-35". */
#ifndef AUXTAP_PROTO_PERF_PMU_FORMAT_H
#define AUXTAP_PROTO_PERF_PMU_FORMAT_H

#include "proto/base/bytes.h"
#include "proto/perf/perf_abi.h"

struct pmu_field {
	unsigned int word; /* 0 for config, up to 4 for config4. */
	uint64_t mask;
};

/* A word with no ranges, such as "config1", is all of it. Returns 0 or -EINVAL. */
int pmu_field_parse(struct pmu_field *field, const char *text);

uint64_t pmu_field_max(const struct pmu_field *field);
/* The value's bits fill the mask from its lowest bit. Returns 0, or -ERANGE and changes nothing. */
int pmu_field_set(const struct pmu_field *field, struct perf_attr *attr, uint64_t value);
uint64_t pmu_field_get(const struct pmu_field *field, const struct perf_attr *attr);

#endif
