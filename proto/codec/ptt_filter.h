/* SPDX-License-Identifier: MIT */
/*
 * A reversible filter that predicts each hisi_ptt entry, and stores only what the prediction got
 * wrong. docs/internals/codec.md has the format.
 */
#ifndef AUXTAP_PROTO_CODEC_PTT_FILTER_H
#define AUXTAP_PROTO_CODEC_PTT_FILTER_H

#include "proto/codec/ptt_headers.h"
#include "proto/codec/ptt_times.h"

#define PTT_SEEN_BITS 17

/* Working memory; it keeps no state. */
union ptt_filter {
	uint64_t seen[(1 << PTT_SEEN_BITS) / 64];
	struct ptt_headers headers;
	struct ptt_times times;
};

/*
 * Guesses the format from a few entries. Returns false if raw is too short or looks like neither.
 */
bool ptt_filter_detect(struct span raw, enum ptt_width *width);

/*
 * raw is any bytes for which ptt_filter_detect() gave this width, and out has room for raw.bytes.
 * Returns the bytes written, or 0 if too little was predicted for them to fit.
 */
size_t ptt_filter_encode(union ptt_filter *filter, enum ptt_width width, struct span raw,
			 uint8_t *out);

/* Fills exactly raw_bytes of raw; filtered may hold anything. Returns 0 or -EBADMSG. */
int ptt_filter_decode(union ptt_filter *filter, enum ptt_width width, struct span filtered,
		      uint8_t *raw, size_t raw_bytes);

/*
 * Whether at least `wanted` entries differ from all before them in the frame. It may wrongly say
 * no, but never wrongly says yes.
 */
bool ptt_filter_has_new_entries(union ptt_filter *filter, enum ptt_width width, struct span raw,
				size_t wanted);

#endif
