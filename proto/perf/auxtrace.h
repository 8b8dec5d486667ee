/* SPDX-License-Identifier: MIT */
/* What perf needs to know of a run of AUX data. */
#ifndef AUXTAP_PROTO_PERF_AUXTRACE_H
#define AUXTAP_PROTO_PERF_AUXTRACE_H

#include <stdint.h>

/* perf's numbers, as in its AUXTRACE_INFO record. */
enum trace_kind_id {
	TRACE_NONE = 0,
	TRACE_INTEL_PT = 1,
	TRACE_INTEL_BTS = 2,
	TRACE_CS_ETM = 3,
	TRACE_ARM_SPE = 4,
	TRACE_S390_CPUMSF = 5,
	TRACE_HISI_PTT = 6,
	TRACE_KINDS,
};

/* Where the data belongs, in the terms of perf's AUXTRACE record. */
struct aux_place {
	uint64_t offset; /* Of the data's first byte. It keeps rising across epochs. */
	uint64_t reference;
	uint32_t queue, tid, cpu; /* tid and cpu are all ones where they do not apply. */
	uint32_t kind;		  /* enum trace_kind_id */
	uint32_t epoch;		  /* How often the source has been reopened. */
};

#endif
