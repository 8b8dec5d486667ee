/* SPDX-License-Identifier: MIT */
/* Looks in the trace for the headers that AER logged. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_HEADER_SEARCH_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_HEADER_SEARCH_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/decode/tlp_walk.h"

#define HEADER_SEARCH_BITS 12

/* Start with header_search_begin(). */
struct header_search {
	struct findings *findings;
	bool wanted[1 << HEADER_SEARCH_BITS]; /* By a hash of the second and third words. */
	uint64_t read_ns[MAX_TRACERS];	      /* When the last block was read. */
	uint64_t commit_ns[MAX_TRACERS];      /* What follows was traced after this time. */
};

/* Returns whether there is any header to look for. */
bool header_search_begin(struct header_search *search, struct findings *findings);
/* Takes every piece, and reads the walk's TLPs itself. */
enum status header_search_take(struct header_search *search, struct walk *walk,
			       const struct piece *piece);
/* Adds the outcome to the text of each finding. */
void header_search_finish(struct header_search *search);

#endif
