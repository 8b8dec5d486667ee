/* SPDX-License-Identifier: MIT */
/*
 * Writes the perf.data container around a stream of records, as perf 6.1 and later want it: in the
 * file layout, or in the pipe layout where the output cannot seek.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_OUTPUT_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_OUTPUT_H

#include "agent/base/output_file.h"
#include "agent/desk/base/spill_buffer.h"
#include "agent/desk/export/perf/perf_features.h"
#include "proto/perf/perf_file.h"

struct perf_output {
	struct output_file file; /* Records go to its writer, between begin and finish. */
	struct perf_file_header header;
	struct spill_buffer index; /* The offset of each AUXTRACE record. */
	uint32_t kind;		   /* The one trace kind that it takes, or TRACE_NONE for any. */
	uint8_t *etm_info;	   /* A copy of the words of a CoreSight AUXTRACE_INFO, or NULL. */
	size_t etm_info_bytes;
	uint64_t etm_info_at;
	char path[PATH_MAX];
};

/* Opens path, or path.KIND for a kind. Close the output even if this fails. */
enum status perf_output_open(struct perf_output *output, const char *path, unsigned int flags,
			     uint32_t kind);
/* Whether it takes data of this trace kind. */
bool perf_output_takes(const struct perf_output *output, uint32_t kind);
enum status perf_output_begin(struct perf_output *output, const struct perf_features *features);
/* Writes the record. The caller writes the payload. */
void perf_output_auxtrace(struct perf_output *output, const struct aux_place *place,
			  uint64_t payload_bytes);
void perf_output_zeros(struct perf_output *output, size_t count);
/*
 * Copies CoreSight trace ids from live records into the AUXTRACE_INFO record, which is the only
 * place where perf 6.1 looks for them.
 */
void perf_output_notice(struct perf_output *output, struct span records);
void perf_output_end_round(struct perf_output *output);
enum status perf_output_finish(struct perf_output *output, const struct perf_features *features);
void perf_output_close(struct perf_output *output);

#endif
