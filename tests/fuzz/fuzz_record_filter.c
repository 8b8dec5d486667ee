// SPDX-License-Identifier: MIT
/* Any bytes as perf records to filter, and as filtered ones after a u16 raw length. */
#include "proto/codec/record_filter.h"
#include "tests/fuzz/harness.h"

static struct record_filter filter;

static void round_trip(struct span raw)
{
	uint8_t *out = malloc(raw.bytes), *again = malloc(raw.bytes);
	struct span filtered = { out, record_filter_encode(&filter, raw, out, again) };
	int error = record_filter_decode(&filter, filtered, again, raw.bytes);

	assert(!filtered.bytes || (!error && !memcmp(again, raw.data, raw.bytes)));
	free(again);
	free(out);
}

void fuzz(struct span input)
{
	struct cursor cursor = cursor_over(input);
	size_t raw_bytes = take_u16(&cursor);
	uint8_t *raw = malloc(raw_bytes);

	record_filter_decode(&filter, take_span(&cursor, cursor.left), raw, raw_bytes);
	free(raw);
	round_trip(input);
}
