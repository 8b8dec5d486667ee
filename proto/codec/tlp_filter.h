/* SPDX-License-Identifier: MIT */
/*
 * A reversible filter for hisi_ptt entries. It predicts each request from the run that it is part
 * of, and each completion from its own request. docs/internals/codec-tlps.md has the format.
 */
#ifndef AUXTAP_PROTO_CODEC_TLP_FILTER_H
#define AUXTAP_PROTO_CODEC_TLP_FILTER_H

#include "proto/codec/tlp_model.h"

#define TLP_KEY_BITS 12

/* Working memory; it keeps no state. */
struct tlp_filter {
	struct tlp_model model;
	uint8_t lists[TLP_LISTS][TLP_BLOCK_ENTRIES];
	uint8_t *next[TLP_LISTS]; /* Where each list is written or read. */

	/* Only the encoder uses the rest. */
	struct bit_writer out;
	uint8_t slot_of_key[1 << TLP_KEY_BITS]; /* Slot 0 means none. */
	size_t slots_given;
};

/* Whether this filter is worth its time, which is about twice that of ptt_filter.h. */
bool tlp_filter_suits(enum ptt_width width, struct span raw);

/*
 * raw is any bytes for which ptt_filter_detect() gave this width, and out has room for raw.bytes.
 * Returns the bytes written, or 0 if too little was predicted for them to fit.
 */
size_t tlp_filter_encode(struct tlp_filter *filter, enum ptt_width width, struct span raw,
			 uint8_t *out);

/* Fills exactly raw_bytes of raw; filtered may hold anything. Returns 0 or -EBADMSG. */
int tlp_filter_decode(struct tlp_filter *filter, enum ptt_width width, struct span filtered,
		      uint8_t *raw, size_t raw_bytes);

#endif
