/* SPDX-License-Identifier: MIT */
/* Takes a PERF_RECORD_SAMPLE apart. */
#ifndef AUXTAP_PROTO_PERF_PERF_SAMPLE_H
#define AUXTAP_PROTO_PERF_PERF_SAMPLE_H

#include "proto/perf/perf_record.h"

/* Entries of a callchain from here up are no addresses: they say whose frames follow. */
#define PERF_CONTEXT_FIRST  ((uint64_t)-4095)
#define PERF_CONTEXT_USER   ((uint64_t)-512)
#define PERF_CONTEXT_KERNEL ((uint64_t)-128)

#define REGISTERS_OF_64_BITS 2	/* A value of their abi. */
#define PERF_BRANCH_BYTES    24 /* u64 from, to and flags. */

struct sample_registers {
	uint64_t abi;	    /* 0 none, as in a kernel thread; 1 for 32 bits; 2 for 64. */
	struct span values; /* u64 for each bit of the attr's mask, from the lowest. */
};

/* A field that the event's sample_type lacks is zero. The spans point into the record. */
struct perf_sample {
	uint64_t ip, time_ns, address, id, stream_id, period;
	uint32_t pid, tid, cpu;
	bool exact_ip;
	uint8_t cpu_mode;      /* Such as PERF_RECORD_MISC_KERNEL. */
	struct span counts;    /* As the attr's read_format lays them out. */
	struct span callchain; /* u64 each, innermost first. */
	struct span raw;
	uint64_t branch_index;
	struct span branches;
	struct span branch_counters; /* u64 for each branch. */
	struct sample_registers user_registers, interrupt_registers;
	struct span user_stack; /* As much of it as the kernel could copy. */
	uint64_t weight;
	uint16_t weight2, weight3; /* With PERF_SAMPLE_WEIGHT_STRUCT. */
	uint64_t data_source, transaction, physical_address, cgroup;
	uint64_t data_page_bytes, code_page_bytes;
	struct span aux;
};

/*
 * Returns 0, or -EBADMSG if the record is too short for its fields. Fields newer than Linux 6.12
 * follow the known ones, and are ignored.
 */
int perf_sample_parse(struct perf_sample *sample, const struct perf_attr *attr,
		      const struct perf_record *record);

/* How many addresses the callchain has in a context, such as PERF_CONTEXT_USER. */
size_t perf_sample_depth(const struct perf_sample *sample, uint64_t context);

#endif
