/* SPDX-License-Identifier: MIT */
/* Unpacks the frame at which a scan stands. What it yields lasts until the next call. */
#ifndef AUXTAP_AGENT_STORE_DECODER_H
#define AUXTAP_AGENT_STORE_DECODER_H

#include "agent/store/frame_scan.h"
#include "agent/store/piece.h"

struct decoder {
	bool skims; /* Trace and records come as empty pieces. */
	bool codec_reported;
	void *scratch; /* codec_scratch_bytes(FRAME_MAX_RAW_BYTES) */
	uint8_t raw[FRAME_MAX_RAW_BYTES];
};

/* Both return false for a frame whose sums hold but whose content makes no sense. */
bool decoder_frame(struct decoder *decoder, const struct frame_scan *scan, struct frame *frame);
bool decoder_piece(struct decoder *decoder, const struct frame_scan *scan, struct piece *piece);

#endif
