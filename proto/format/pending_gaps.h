/* SPDX-License-Identifier: MIT */
/* Losses that wait for room in the ring, added up by source and cause. It never overflows. */
#ifndef AUXTAP_PROTO_FORMAT_PENDING_GAPS_H
#define AUXTAP_PROTO_FORMAT_PENDING_GAPS_H

#include "proto/format/frame_meta.h"

/* Entries kept back, one for each cause, for losses whose source finds no entry of its own. */
#define PENDING_GAPS_SHARED (GAP_RECORDED_CAUSES + 2) /* And the two of a cut replay. */
#define GAP_SEVERAL_SOURCES UINT16_MAX

struct pending_gap {
	uint16_t source;
	struct gap gap;
};

struct pending_gaps {
	struct pending_gap *entries;
	size_t capacity; /* At least PENDING_GAPS_SHARED. */
	size_t count;	 /* The caller sets it to 0 once it has written the entries out. */
};

void pending_gaps_add(struct pending_gaps *pending, uint16_t source, const struct gap *gap);

#endif
