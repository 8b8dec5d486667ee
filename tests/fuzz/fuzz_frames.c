// SPDX-License-Identifier: MIT
/* A stream of frames: the splitter must accept just those that the plain decoder does. */
#include "proto/format/frame_splitter.h"
#include "tests/fuzz/harness.h"

static void decode(struct frame *frame, const uint8_t *body)
{
	void *scratch = codec_scratch(frame->header.raw_bytes);
	uint8_t *raw = malloc(frame->header.raw_bytes);

	if (!frame_decode(frame, body, scratch, raw))
		assert(frame->data.bytes == frame->header.raw_bytes);
	free(raw);
	free(scratch);
}

static size_t count_decoded(struct cursor stream)
{
	for (size_t count = 0;; count++) {
		struct span header = take_span(&stream, FRAME_HEADER_BYTES), body;
		uint8_t again[FRAME_HEADER_BYTES];
		struct frame frame;

		if (stream.overrun || frame_header_decode(&frame.header, header.data))
			return count;
		frame_header_encode(&frame.header, again);
		assert(!memcmp(again, header.data, sizeof(again)));
		body = take_span(&stream, frame.header.body_bytes);
		if (stream.overrun || !frame_body_intact(&frame.header, body.data))
			return count;
		decode(&frame, body.data);
	}
}

static size_t count_split(struct cursor stream, size_t step)
{
	struct frame_splitter splitter = { 0 };
	size_t count = 0;
	int split = 0;

	while (stream.left && split >= 0) {
		struct cursor part = cursor_over(take_span(&stream, MIN(step, stream.left)));
		struct span piece;

		while ((split = frame_splitter_next(&splitter, &part, &piece)) > 0)
			count += split == SPLIT_END;
	}
	return count;
}

void fuzz(struct span input)
{
	uint8_t *mended = with_mended_sums(input);
	struct cursor stream = cursor_over((struct span){ mended, input.bytes });

	assert(count_decoded(stream) == count_split(stream, 1 + input.bytes % 97));
	free(mended);
}
