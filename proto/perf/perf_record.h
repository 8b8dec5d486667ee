/* SPDX-License-Identifier: MIT */
/* Walks and writes perf records. */
#ifndef AUXTAP_PROTO_PERF_PERF_RECORD_H
#define AUXTAP_PROTO_PERF_PERF_RECORD_H

#include "proto/base/bytes.h"
#include "proto/perf/perf_abi.h"

struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct span whole, body; /* With and without the header. */
};

/* The fields that end each kernel record other than a sample, as far as sample_type has them. */
struct sample_id {
	uint32_t pid, tid;
	uint64_t time_ns, id;
	uint32_t cpu;
};

/* The body of a FORK or an EXIT. */
struct task_change {
	uint32_t pid, parent_pid, tid, parent_tid;
	uint64_t time_ns;
};

/* The start of a KSYMBOL's body: code that the kernel made, such as a BPF program. */
struct made_code {
	uint64_t start;
	uint32_t bytes;
	uint16_t flags;
};

struct build_id {
	uint8_t bytes[PERF_BUILD_ID_BYTES];
	uint8_t size; /* 0 if there is none. */
};

/*
 * Takes the next record. Returns false, and leaves the cursor where it was, if no whole record is
 * there: cursor->left is then 0 at a clean end.
 */
bool perf_record_take(struct cursor *cursor, struct perf_record *record);

/* The size in the header that bytes starts with, or a header's size if it is shorter than one. */
size_t perf_record_claimed_bytes(struct span bytes);

/* Returns false if the body is too short. What it lacks is then 0. */
bool perf_task_change_read(struct span body, struct task_change *change);

/* It leaves the cursor at the code's name. */
struct made_code perf_made_code_take(struct cursor *body);

/* Begin returns a mark for end, which pads the record to eight bytes and fills in its size. */
size_t perf_record_begin(struct packer *packer, uint32_t type, uint16_t misc);
void perf_record_end(struct packer *packer, size_t mark);

/* Writes text with its NUL, padded to eight bytes. */
void perf_put_string(struct packer *packer, const char *text);
/* It goes as a BPF program. */
void perf_put_made_code(struct packer *packer, const struct made_code *code, const char *name);
void perf_put_sample_id(struct packer *packer, uint64_t sample_type, const struct sample_id *id);

/* Writes one entry of PERF_FEATURE_BUILD_ID. cpu_mode is PERF_RECORD_MISC_KERNEL or _USER. */
void perf_put_build_id(struct packer *packer, uint16_t cpu_mode, const struct build_id *id,
		       const char *path);

/* Takes as many whole records as fit in most_bytes. */
struct span perf_records_take(struct cursor *cursor, size_t most_bytes);

#endif
