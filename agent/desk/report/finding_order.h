/* SPDX-License-Identifier: MIT */
/* The findings of all kinds together: in order of time, and worst first. */
#ifndef AUXTAP_AGENT_DESK_REPORT_FINDING_ORDER_H
#define AUXTAP_AGENT_DESK_REPORT_FINDING_ORDER_H

#include "agent/desk/analyses/findings.h"

struct placed_finding {
	const struct finding_kind *kind;
	const struct finding *finding;
	size_t kind_index;    /* Kinds are numbered by rank, and then in the board's order. */
	uint64_t sort_ns;     /* Its time or, for a TLP, the latest that it can have. */
	size_t worst_of_kind; /* 0 for the worst of its kind, 1 for the next, and so on. */
	const struct nearby_events *nearby; /* Or NULL. */
};

struct finding_order {
	size_t count;
	uint64_t unlisted; /* What happened after the list of its kind was full. */
	struct placed_finding *by_time;
	struct placed_finding **worst_first; /* These point into by_time. */
};

/* Returns false if memory runs out. Free it either way. */
bool finding_order_make(struct finding_order *order, const struct findings *findings);
void finding_order_free(struct finding_order *order);

#endif
