/* SPDX-License-Identifier: MIT */
/* Losses that wait for room in the ring, added up by source and cause. It never overflows. */
#ifndef AUXTAP_PROTO_GAP_LEDGER_H
#define AUXTAP_PROTO_GAP_LEDGER_H

#include "proto/frame_meta.h"

/* Lines kept back, one for each cause, for losses whose source finds no line of its own. */
#define GAP_LEDGER_SHARED_LINES (GAP_RECORDED_CAUSES + 2) /* And the two of a cut replay. */
#define GAP_SEVERAL_SOURCES	UINT16_MAX

struct ledger_line {
	uint16_t source;
	struct gap gap;
};

struct gap_ledger {
	struct ledger_line *lines;
	size_t capacity; /* At least GAP_LEDGER_SHARED_LINES. */
	size_t count;	 /* The caller sets it to 0 once it has written the lines out. */
};

void gap_ledger_add(struct gap_ledger *ledger, uint16_t source, const struct gap *gap);

#endif
