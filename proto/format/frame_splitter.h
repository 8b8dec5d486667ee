/* SPDX-License-Identifier: MIT */
/* Finds the frames in bytes that arrive in chunks of any size, without buffering a frame's data. */
#ifndef AUXTAP_PROTO_FORMAT_FRAME_SPLITTER_H
#define AUXTAP_PROTO_FORMAT_FRAME_SPLITTER_H

#include "proto/format/frame.h"

enum split {
	SPLIT_NEED_INPUT,
	SPLIT_HEADER, /* An intact header was read, and *chunk is its bytes. */
	SPLIT_BODY,   /* *chunk is the next part of the body, which is not checked yet. */
	SPLIT_END,    /* The body was intact, and meta is filled in. */
};

/* Start from all zeros. */
struct frame_splitter {
	struct frame_header header;
	size_t taken; /* This counts the bytes of the current frame so far. */
	uint32_t crc;
	uint8_t encoded[FRAME_HEADER_BYTES];
	uint8_t meta[FRAME_MAX_META_BYTES];
};

/* Returns an enum split, an error of frame_header_decode(), or -EBADMSG for a damaged body. */
int frame_splitter_next(struct frame_splitter *splitter, struct cursor *input, struct span *chunk);

#endif
