/* SPDX-License-Identifier: MIT */
/*
 * Counts the traffic of each requester to each 4 KiB page, in 9 MiB. Once the table is crowded,
 * pages that are seldom touched give way, and the counts are lower bounds.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_PAGE_TALLY_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_PAGE_TALLY_H

#include "proto/base/bytes.h"

#define PAGE_SHIFT	 12
#define PAGE_TALLY_BITS	 18
#define PAGE_TALLY_PROBE 32
#define PAGE_TALLY_SLOTS ((1u << PAGE_TALLY_BITS) + PAGE_TALLY_PROBE)

struct page_count {
	uint64_t page, tlps, bytes;
	uint32_t credit; /* Rises with each touch, and falls when another page wants the slot. */
	uint16_t requester;
};

/* Start from all zeros. */
struct page_tally {
	/* A hash table of slot numbers plus one, each under a few bits of its key's hash. */
	uint32_t index[PAGE_TALLY_SLOTS];
	struct page_count
		slots[PAGE_TALLY_SLOTS]; /* Dense, so that few pages take little memory. */
	uint32_t used, turn;
	bool crowded;
};

/* NULL if the page has to wait for a slot. */
struct page_count *page_tally_find(struct page_tally *tally, uint16_t requester, uint64_t page);

#endif
