/* SPDX-License-Identifier: MIT */
/*
 * The header section of the hisi_ptt filter. It stores everything in an entry but the time, as
 * corrections to the predictions of ptt_model.h.
 */
#ifndef AUXTAP_PROTO_CODEC_PTT_HEADERS_H
#define AUXTAP_PROTO_CODEC_PTT_HEADERS_H

#include "proto/codec/ptt_model.h"

#define PTT_KEY_BITS 12

/* Working memory. */
struct ptt_headers {
	struct ptt_model model;
	size_t last_opened; /* Slots open in order, from 1. */
	/*
	 * Only the encoder uses these, to map a context's key to its slot and back. Slot 0 means
	 * none.
	 */
	uint8_t slot_of_key[1 << PTT_KEY_BITS];
	uint16_t key_of_slot[PTT_SLOTS];
};

/* Returns the bytes written, or 0 if they might not fit. */
size_t ptt_headers_encode(struct ptt_headers *headers, enum ptt_width width, const uint8_t *entries,
			  size_t count, uint8_t *out, size_t capacity);

/* Fills all but the times. Returns false if the input is malformed. */
bool ptt_headers_decode(struct ptt_headers *headers, enum ptt_width width, struct cursor *in,
			uint8_t *entries, size_t count);

#endif
