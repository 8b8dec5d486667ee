// SPDX-License-Identifier: MIT
#include "proto/format/pending_gaps.h"

static uint64_t sum(uint64_t a, uint64_t b)
{
	return a == GAP_UNKNOWN || b == GAP_UNKNOWN ? GAP_UNKNOWN : a + b;
}

static struct pending_gap *find(struct pending_gaps *pending, uint16_t source, uint16_t cause)
{
	for (size_t i = 0; i < pending->count; i++)
		if (pending->entries[i].source == source && pending->entries[i].gap.cause == cause)
			return &pending->entries[i];
	return NULL;
}

void pending_gaps_add(struct pending_gaps *pending, uint16_t source, const struct gap *gap)
{
	struct pending_gap *entry = find(pending, source, gap->cause);

	if (!entry && pending->count + PENDING_GAPS_SHARED >= pending->capacity) {
		source = GAP_SEVERAL_SOURCES;
		entry = find(pending, source, gap->cause);
	}
	if (!entry) {
		pending->entries[pending->count++] = (struct pending_gap){ source, *gap };
		return;
	}
	entry->gap.flags &= gap->flags;
	entry->gap.occurrences =
		(uint32_t)MIN((uint64_t)entry->gap.occurrences + gap->occurrences, UINT32_MAX);
	entry->gap.aux_offset = source == GAP_SEVERAL_SOURCES
					? GAP_UNKNOWN
					: MIN(entry->gap.aux_offset, gap->aux_offset);
	entry->gap.aux_bytes = sum(entry->gap.aux_bytes, gap->aux_bytes);
	entry->gap.records = sum(entry->gap.records, gap->records);
}
