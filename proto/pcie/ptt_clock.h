/* SPDX-License-Identifier: MIT */
/* The time field of hisi_ptt's entries, whose meaning HiSilicon has not documented. */
#ifndef AUXTAP_PROTO_PCIE_PTT_CLOCK_H
#define AUXTAP_PROTO_PCIE_PTT_CLOCK_H

#include "proto/pcie/ptt_layout.h"

enum ptt_clock_kind {
	PTT_CLOCK_UNKNOWN,
	PTT_CLOCK_DELTA, /* Ticks since the entry before. */
	PTT_CLOCK_COUNT, /* A counter that runs on, and wraps. */
};

struct ptt_clock {
	enum ptt_clock_kind kind;
	uint32_t mask; /* The field's bits. */
	uint32_t last; /* The field of the entry before. */
	uint64_t ticks;
	/*
	 * This counts the deltas that had the field's largest value, and so may really have been
	 * longer.
	 */
	uint64_t saturated;
};

static inline const char *ptt_clock_name(enum ptt_clock_kind kind)
{
	return kind == PTT_CLOCK_COUNT ? "count" : "delta";
}

static inline const char *ptt_clock_meaning(enum ptt_clock_kind kind)
{
	return kind == PTT_CLOCK_COUNT ? "a running count" : "a delta from the entry before";
}

/* Starts at the first of these entries. With PTT_CLOCK_UNKNOWN it tells the kind from them. */
void ptt_clock_start(struct ptt_clock *clock, enum ptt_clock_kind kind, struct span entries,
		     enum ptt_width width);

static inline void ptt_clock_advance(struct ptt_clock *clock, uint32_t field)
{
	if (clock->kind == PTT_CLOCK_COUNT) {
		clock->ticks += (field - clock->last) & clock->mask;
		clock->last = field;
	} else {
		clock->ticks += field;
		clock->saturated += field == clock->mask;
	}
}

#endif
