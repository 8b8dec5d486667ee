/* SPDX-License-Identifier: MIT */
/*
 * A reversible filter for perf records. Each record is stored as its differences from the last one
 * of its kind. The times are stored separately, so that their noise does not break lz4's matches.
 * docs/internals/codec-records.md has the format.
 */
#ifndef AUXTAP_PROTO_CODEC_RECORD_FILTER_H
#define AUXTAP_PROTO_CODEC_RECORD_FILTER_H

#include "proto/base/bytes.h"

#define RECORD_SLOTS 256
#define RECORD_PACES 1024

struct record_kind {
	uint64_t key; /* Only the encoder uses key and compared. */
	/* The lanes of the first chunk that are neither time nor past the end. */
	uint32_t compared;
	uint32_t last_at;
	uint16_t size;
	uint8_t time_at; /* 0 if these records have no time. */
};

/* Working memory. It keeps no state between calls. */
struct record_filter {
	struct record_kind kinds[RECORD_SLOTS];
	uint32_t paces[RECORD_PACES]; /* The time expected between records of two kinds. */
};

/*
 * out and spare are each as long as raw, which is under 4 GiB.
 * Returns the bytes written to out, or 0 if the filter does not shrink the data.
 */
size_t record_filter_encode(struct record_filter *filter, struct span raw, uint8_t *out,
			    uint8_t *spare);

/* Fills exactly raw_bytes of raw; filtered may hold anything. Returns 0 or -EBADMSG. */
int record_filter_decode(struct record_filter *filter, struct span filtered, uint8_t *raw,
			 size_t raw_bytes);

#endif
