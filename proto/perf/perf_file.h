/* SPDX-License-Identifier: MIT */
/* The perf.data container: its header, and the records and features that only perf writes. */
#ifndef AUXTAP_PROTO_PERF_PERF_FILE_H
#define AUXTAP_PROTO_PERF_PERF_FILE_H

#include "proto/perf/auxtrace.h"
#include "proto/perf/perf_record.h"

#define PERF_FILE_MAGIC	       "PERFILE2"
#define PERF_PIPE_HEADER_BYTES 16
#define PERF_FILE_HEADER_BYTES 104
#define PERF_EXTENT_BYTES      16
#define PERF_AUXTRACE_BYTES    48
#define PERF_FILE_ALIGN	       8

struct perf_extent {
	uint64_t offset, bytes;
};

struct perf_file_header {
	bool pipe; /* The pipe layout, which has none of the other fields. */
	uint64_t attr_entry_bytes;
	struct perf_extent attrs, data;
	uint8_t features[PERF_FEATURES / 8];
};

/* Returns 0, -ENODATA if bytes is too short, or -EBADMSG. */
int perf_file_header_decode(struct perf_file_header *header, struct span bytes);
void perf_file_header_put(struct packer *packer, const struct perf_file_header *header);
bool perf_file_has_feature(const struct perf_file_header *header, uint32_t bit);
void perf_file_set_feature(struct perf_file_header *header, uint32_t bit);

struct perf_extent perf_extent_take(struct cursor *cursor);
bool perf_extent_within(struct perf_extent extent, uint64_t file_bytes);

/* An attr of any size in today's shape: what it lacks is zero. */
struct perf_attr perf_attr_from(struct span attr);
/* Writes an attr of any size as one of PERF_ATTR_SIZE_PORTABLE. */
void perf_attr_put_portable(struct packer *packer, struct span attr);
/* Splits the body of a HEADER_ATTR record. Returns 0 or -EBADMSG. */
int perf_attr_record_split(struct span body, struct span *attr, struct span *ids);

/* An AUXTRACE record, without the payload that follows it. Returns 0 or -EBADMSG. */
int perf_auxtrace_decode(struct span body, struct aux_place *place, uint64_t *payload_bytes);
void perf_auxtrace_put(struct packer *packer, const struct aux_place *place,
		       uint64_t payload_bytes);

/* From the body of an AUXTRACE_INFO record: the trace kind, and the attr.type that writes it. */
uint32_t perf_auxtrace_info_kind(struct span body);
uint32_t perf_auxtrace_info_pmu(struct span body);

/* The path in an MMAP2 record that carries a build id, or NULL for any other. */
const char *perf_map_build_id(const struct perf_record *record, struct build_id *id);

/* Looks for an attr's type among the first PERF_MAX_PMU_MAPPINGS of that feature. */
#define PERF_MAX_PMU_MAPPINGS 1024
bool perf_pmu_name(struct span mappings, uint32_t type, char *name, size_t name_size);

/*
 * PERF_FEATURE_CMDLINE, from words that each end in a NUL. perf.data has no place for filters, so
 * a mark and the bytes of SECTION_FILTERS follow the last word, where perf does not look. A feature
 * of our own would not do: in a pipe, perf fails on one that it does not know. The bytes of
 * SECTION_SLICE come after those, if there are any.
 */
void perf_command_line_put(struct packer *packer, struct span words, struct span filters,
			   struct span slice);
/* Its data is NULL if the feature has no such mark, as when perf wrote it. */
struct span perf_command_line_filters(struct span feature);
struct span perf_command_line_slice(struct span feature);

/* Walks the names in PERF_FEATURE_EVENT_DESC, which come in the order of the attrs. */
struct perf_event_names {
	struct cursor cursor;
	uint32_t attr_bytes;
};

struct perf_event_names perf_event_names_over(struct span feature);
/* The name is empty once they have run out. */
void perf_event_names_take(struct perf_event_names *names, char *name, size_t name_size);

/*
 * perf puts its tracing data after a record, and simpleperf inside one. Returns the latter, or a
 * span whose data is NULL.
 */
struct span perf_inline_tracing_data(const struct perf_record *record);

#endif
