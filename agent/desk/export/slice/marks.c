// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/marks.h"

#include "proto/perf/perf_abi.h"

/* Nothing is shorter than a record's header, so one bit stands for that many positions. */
#define BIT_SPAN  PERF_RECORD_HEADER_BYTES
#define BYTE_SPAN (8 * BIT_SPAN)

uint64_t marks_span_of(const struct piece *piece)
{
	return piece->type == FRAME_RECORDS || piece->type == FRAME_LOG ? piece->data.bytes
									: BIT_SPAN;
}

void marks_extend(struct marks *marks, uint64_t end)
{
	static const uint8_t zeros[4 * KIB];

	while (marks->bits.bytes <= end / BYTE_SPAN)
		spill_append(&marks->bits, zeros, sizeof(zeros));
}

static uint8_t byte_at(struct marks *marks, uint64_t position)
{
	uint8_t byte = 0;

	if (position / BYTE_SPAN < marks->bits.bytes)
		spill_read_at(&marks->bits, position / BYTE_SPAN, &byte, sizeof(byte));
	return byte;
}

static uint8_t bit_of(uint64_t position)
{
	return (uint8_t)(1 << position % BYTE_SPAN / BIT_SPAN);
}

void marks_set(struct marks *marks, uint64_t position)
{
	uint8_t byte = byte_at(marks, position) | bit_of(position);

	spill_write_at(&marks->bits, position / BYTE_SPAN, &byte, sizeof(byte));
}

bool marks_has(struct marks *marks, uint64_t position)
{
	return byte_at(marks, position) & bit_of(position);
}
