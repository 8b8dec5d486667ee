/* SPDX-License-Identifier: MIT */
/*
 * Keeps the records that name tasks and their maps, in fixed memory, for as long as they may be
 * needed. When it is full, it forgets the tasks that ended longest ago. Code that the kernel makes,
 * such as a BPF program, is kept like a task: from the record that names it until its removal.
 */
#ifndef AUXTAP_PROTO_PERF_TASK_RECORDS_H
#define AUXTAP_PROTO_PERF_TASK_RECORDS_H

#include "proto/perf/perf_record.h"

/* Start with only records set, to a packer over the storage. They lie in it as they came. */
struct task_records {
	struct packer records;
	size_t ends;	 /* Of tasks and code, since the last sweep. */
	uint64_t sweeps; /* Between two of them, records are only added at the end. */
	bool overflowed; /* The tasks that live have filled it, and some record was left out. */
	_Atomic uint64_t
		*whole_bytes; /* If set: how much of it is whole records, at any instant. */
	/*
	 * If these are set, matters() is asked of each task that is to be forgotten, and save()
	 * gets the records of those that do.
	 */
	bool (*matters)(void *context, uint32_t tid);
	void (*save)(void *context, const struct perf_record *record);
	void *context;
};

/* Takes any record, and ignores those that name nothing. Returns whether it has kept this one. */
bool task_records_add(struct task_records *kept, const struct perf_record *record);

#endif
