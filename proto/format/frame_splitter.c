// SPDX-License-Identifier: MIT
#include "proto/format/frame_splitter.h"

#include <errno.h>

#include "proto/base/crc32c.h"

static int take_header(struct frame_splitter *splitter, struct cursor *input, struct span *chunk)
{
	struct span part = take_span(input, MIN(input->left, FRAME_HEADER_BYTES - splitter->taken));
	int error;

	memcpy(splitter->encoded + splitter->taken, part.data, part.bytes);
	splitter->taken += part.bytes;
	if (splitter->taken < FRAME_HEADER_BYTES)
		return SPLIT_NEED_INPUT;
	splitter->crc = 0;
	*chunk = (struct span){ splitter->encoded, FRAME_HEADER_BYTES };
	error = frame_header_decode(&splitter->header, splitter->encoded);
	return error ? error : SPLIT_HEADER;
}

int frame_splitter_next(struct frame_splitter *splitter, struct cursor *input, struct span *chunk)
{
	const struct frame_header *header = &splitter->header;
	size_t at;

	if (splitter->taken == frame_bytes(header)) {
		splitter->taken = 0;
		return splitter->crc == header->body_crc ? SPLIT_END : -EBADMSG;
	}
	if (!input->left)
		return SPLIT_NEED_INPUT;
	if (splitter->taken < FRAME_HEADER_BYTES)
		return take_header(splitter, input, chunk);
	at = splitter->taken - FRAME_HEADER_BYTES;
	*chunk = take_span(input, MIN(input->left, header->body_bytes - at));
	if (at < header->meta_bytes)
		memcpy(splitter->meta + at, chunk->data,
		       MIN(chunk->bytes, header->meta_bytes - at));
	splitter->crc = crc32c(splitter->crc, chunk->data, chunk->bytes);
	splitter->taken += chunk->bytes;
	return SPLIT_BODY;
}
