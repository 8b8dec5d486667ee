/* SPDX-License-Identifier: MIT */
/* The fields that all records of a live capture share, so that they can be read without an attr. */
#ifndef AUXTAP_PROTO_PERF_LIVE_RECORD_H
#define AUXTAP_PROTO_PERF_LIVE_RECORD_H

#include "proto/perf/perf_record.h"

/* Every event has these fields, so that all records end alike and name their event. */
#define COMMON_SAMPLE_TYPE                                                       \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_IDENTIFIER)

/* A sample starts with its identifier, the IP, pid and tid, and the time. */
#define SAMPLE_PID_AT  (2 * sizeof(uint64_t))
#define SAMPLE_TID_AT  (SAMPLE_PID_AT + sizeof(uint32_t))
#define SAMPLE_TIME_AT (3 * sizeof(uint64_t))
/* Any other record ends with the time, the CPU and the identifier. */
#define SAMPLE_ID_TIME_FROM_END (3 * sizeof(uint64_t))

/* It is 0 if the record is too short. */
static inline uint64_t live_record_time_ns(const struct perf_record *record)
{
	struct span body = record->body;
	size_t at = record->type == PERF_RECORD_SAMPLE ? SAMPLE_TIME_AT
						       : body.bytes - SAMPLE_ID_TIME_FROM_END;

	return body.bytes < SAMPLE_TIME_AT + sizeof(uint64_t) ? 0 : load_le64(body.data + at);
}

#endif
