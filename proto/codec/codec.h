/* SPDX-License-Identifier: MIT */
/* Compresses one frame's data: a reversible filter where one suits it, then lz4. */
#ifndef AUXTAP_PROTO_CODEC_CODEC_H
#define AUXTAP_PROTO_CODEC_CODEC_H

#include "proto/base/bytes.h"

#define CODEC_MAX_RAW_BYTES ((size_t)256 << 10)

/* This says what the data is expected to hold. A wrong hint compresses worse, but loses nothing. */
enum codec_hint {
	CODEC_HINT_BYTES,
	CODEC_HINT_PERF_RECORDS,
	CODEC_HINT_HISI_PTT,  /* Starts on an entry; 4DW or 8DW is found from the data. */
	CODEC_HINT_CORESIGHT, /* Starts on a formatter frame, if it has those. */
};

/* Stored in frames: an id never changes its meaning. */
enum codec_id {
	CODEC_NONE = 0,
	CODEC_LZ4 = 1,
	CODEC_PTT_4DW = 2, /* The hisi_ptt filter, then lz4. */
	CODEC_PTT_8DW = 3,
	CODEC_RECORDS = 4,   /* The filter of perf records, then lz4. */
	CODEC_CORESIGHT = 5, /* The CoreSight filter, then lz4. */
	CODEC_TLPS_4DW = 6,  /* The TLP filter, then lz4. */
	CODEC_TLPS_8DW = 7,
};

/* Working memory for calls on up to max_raw_bytes. Align it to 16; it keeps no state. */
size_t codec_scratch_bytes(size_t max_raw_bytes);

/*
 * Writes at most raw.bytes to stored, since data that does not shrink is copied as CODEC_NONE.
 * Returns the bytes written and sets *codec. raw needs no alignment.
 */
size_t codec_encode(void *scratch, enum codec_hint hint, struct span raw, uint8_t *stored,
		    uint8_t *codec);

/*
 * Fills exactly raw_bytes of raw; stored may hold anything.
 * Returns 0, -ENOTSUP for an unknown codec, or -EBADMSG.
 */
int codec_decode(void *scratch, uint8_t codec, struct span stored, uint8_t *raw, size_t raw_bytes);

#endif
