// SPDX-License-Identifier: MIT
#include "proto/format/pending_gaps.h"

static uint64_t sum(uint64_t a, uint64_t b)
{
	return a == GAP_UNKNOWN || b == GAP_UNKNOWN ? GAP_UNKNOWN : a + b;
}

static struct pending_gap *find(struct pending_gaps *ledger, uint16_t source, uint16_t cause)
{
	for (size_t i = 0; i < ledger->count; i++)
		if (ledger->lines[i].source == source && ledger->lines[i].gap.cause == cause)
			return &ledger->lines[i];
	return NULL;
}

void pending_gaps_add(struct pending_gaps *ledger, uint16_t source, const struct gap *gap)
{
	struct pending_gap *line = find(ledger, source, gap->cause);

	if (!line && ledger->count + PENDING_GAPS_SHARED >= ledger->capacity) {
		source = GAP_SEVERAL_SOURCES;
		line = find(ledger, source, gap->cause);
	}
	if (!line) {
		ledger->lines[ledger->count++] = (struct pending_gap){ source, *gap };
		return;
	}
	line->gap.flags &= gap->flags;
	line->gap.occurrences =
		(uint32_t)MIN((uint64_t)line->gap.occurrences + gap->occurrences, UINT32_MAX);
	line->gap.aux_offset = source == GAP_SEVERAL_SOURCES
				       ? GAP_UNKNOWN
				       : MIN(line->gap.aux_offset, gap->aux_offset);
	line->gap.aux_bytes = sum(line->gap.aux_bytes, gap->aux_bytes);
	line->gap.records = sum(line->gap.records, gap->records);
}
