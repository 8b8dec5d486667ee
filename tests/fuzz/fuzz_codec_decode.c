// SPDX-License-Identifier: MIT
/* Any bytes as stored data, after a u8 codec and a u32 raw length. */
#include "proto/codec/codec.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	struct cursor cursor = cursor_over(input);
	uint8_t codec = take_u8(&cursor);
	size_t raw_bytes = take_u32(&cursor) % (CODEC_MAX_RAW_BYTES + 1);
	void *scratch = codec_scratch(raw_bytes);
	uint8_t *raw = malloc(raw_bytes);

	codec_decode(scratch, codec, take_span(&cursor, cursor.left), raw, raw_bytes);
	free(raw);
	free(scratch);
}
