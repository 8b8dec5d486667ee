/* SPDX-License-Identifier: MIT */
/* The first step from a piece to a frame. It touches no recorder, so any thread may take it. */
#ifndef AUXTAP_AGENT_NODE_RECORDER_COMPRESS_H
#define AUXTAP_AGENT_NODE_RECORDER_COMPRESS_H

#include "agent/store/piece.h"

/* A frame that still lacks its run, its number and its time. */
struct compressed_piece {
	struct frame_header header;
	uint8_t *bytes; /* The room for the header, then the body. */
};

/* For a piece of n bytes, scratch has codec_scratch_bytes(n), and out FRAME_BOUND(n). */
struct compressed_piece piece_compress(const struct piece *piece, void *scratch, uint8_t *out);

#endif
