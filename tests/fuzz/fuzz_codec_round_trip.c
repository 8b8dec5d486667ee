// SPDX-License-Identifier: MIT
/* Any bytes come back as they were, whatever the hint. */
#include "proto/codec/codec.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	struct span raw = { input.data, MIN(input.bytes, CODEC_MAX_RAW_BYTES) };
	uint8_t *stored = malloc(raw.bytes), *again = malloc(raw.bytes), codec;
	void *scratch = codec_scratch(raw.bytes);

	for (enum codec_hint hint = CODEC_HINT_BYTES; hint <= CODEC_HINT_CORESIGHT; hint++) {
		size_t bytes = codec_encode(scratch, hint, raw, stored, &codec);
		int error = codec_decode(scratch, codec, (struct span){ stored, bytes }, again,
					 raw.bytes);

		assert(!error && !memcmp(again, raw.data, raw.bytes));
	}
	free(scratch);
	free(again);
	free(stored);
}
