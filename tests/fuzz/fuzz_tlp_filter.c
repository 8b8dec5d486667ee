// SPDX-License-Identifier: MIT
/* Any bytes as the TLP filter's output, after a u16 raw length; and any bytes as its input. */
#include "proto/codec/tlp_filter.h"
#include "tests/fuzz/harness.h"

static struct tlp_filter filter;

static void round_trip(enum ptt_width width, struct span raw)
{
	uint8_t *out = malloc(raw.bytes), *again = malloc(raw.bytes);
	struct span filtered = { out, tlp_filter_encode(&filter, width, raw, out) };
	int error = tlp_filter_decode(&filter, width, filtered, again, raw.bytes);

	assert(!filtered.bytes || (!error && !memcmp(again, raw.data, raw.bytes)));
	free(again);
	free(out);
}

void fuzz(struct span input)
{
	struct cursor cursor = cursor_over(input);
	size_t raw_bytes = take_u16(&cursor);
	struct span filtered = take_span(&cursor, cursor.left);
	uint8_t *raw = malloc(raw_bytes);

	for (enum ptt_width width = PTT_NARROW; width <= PTT_WIDE; width *= 2) {
		tlp_filter_decode(&filter, width, filtered, raw, raw_bytes);
		if (input.bytes >= PTT_SAMPLES * width)
			round_trip(width, input);
	}
	free(raw);
}
