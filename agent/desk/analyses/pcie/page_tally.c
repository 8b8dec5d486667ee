// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/page_tally.h"

#include "proto/pcie/ptt_layout.h"

#define REQUESTER_SHIFT 48
#define SLOT_BITS	(PAGE_TALLY_BITS + 1)
#define SLOT_MASK	((1u << SLOT_BITS) - 1)

static struct page_count *slot_at(struct page_tally *tally, uint32_t at)
{
	return &tally->slots[(tally->index[at] & SLOT_MASK) - 1];
}

struct page_count *page_tally_find(struct page_tally *tally, uint16_t requester, uint64_t page)
{
	uint32_t hash =
		hash_to_bits(page ^ page >> 21 ^ (uint64_t)requester << REQUESTER_SHIFT, 32);
	uint32_t first = hash >> (32 - PAGE_TALLY_BITS), mark = hash << SLOT_BITS, at;

	for (at = first; at < first + PAGE_TALLY_PROBE && tally->index[at]; at++)
		if ((tally->index[at] & ~SLOT_MASK) == mark && slot_at(tally, at)->page == page &&
		    slot_at(tally, at)->requester == requester)
			return slot_at(tally, at);
	if (at < first + PAGE_TALLY_PROBE) {
		tally->index[at] = ++tally->used;
	} else {
		tally->crowded = true;
		at = first + hash_to_bits(++tally->turn, 16) % PAGE_TALLY_PROBE;
		if (--slot_at(tally, at)->credit)
			return NULL;
	}
	tally->index[at] = mark | (tally->index[at] & SLOT_MASK);
	*slot_at(tally, at) = (struct page_count){ .page = page, .requester = requester };
	return slot_at(tally, at);
}
