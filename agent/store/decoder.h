/* SPDX-License-Identifier: MIT */
/* Decodes the frame that a scan has found. The result is valid until the next call. */
#ifndef AUXTAP_AGENT_STORE_DECODER_H
#define AUXTAP_AGENT_STORE_DECODER_H

#include "agent/store/frame_scan.h"
#include "agent/store/piece.h"

struct decoder {
	/* If set, AUX and record frames are not decompressed, and yield empty pieces. */
	bool skips_data;
	bool codec_reported;
	void *scratch; /* codec_scratch_bytes(FRAME_MAX_RAW_BYTES) */
	uint8_t raw[FRAME_MAX_RAW_BYTES];
};

/* Both return false for a frame whose checksums are right but whose content is malformed. */
bool decoder_frame(struct decoder *decoder, const struct frame_scan *scan, struct frame *frame);
bool decoder_piece(struct decoder *decoder, const struct frame_scan *scan, struct piece *piece);

#endif
