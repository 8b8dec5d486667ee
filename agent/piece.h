/* SPDX-License-Identifier: MIT */
/* One numbered frame's worth of a capture, decoded: what readers yield and a replay passes on. */
#ifndef AUXTAP_AGENT_PIECE_H
#define AUXTAP_AGENT_PIECE_H

#include "proto/frame.h"
#include "proto/frame_meta.h"

struct piece {
	uint8_t type;  /* enum frame_type */
	uint8_t flags; /* enum frame_flag */
	uint16_t source;
	uint64_t time_ns;
	struct aux_place place; /* FRAME_AUX */
	struct gap gap;		/* FRAME_GAP */
	struct span data;	/* Valid until the next piece is asked for. */
};

#endif
