/* SPDX-License-Identifier: MIT */
/* Losses that wait for room in the ring, added up by source and cause. It never overflows. */
#ifndef AUXTAP_PROTO_FORMAT_PENDING_GAPS_H
#define AUXTAP_PROTO_FORMAT_PENDING_GAPS_H

#include "proto/format/frame_meta.h"

/*
 * This many entries are reserved, one for each cause. Once the others are used up, further losses
 * are added to these under GAP_SEVERAL_SOURCES.
 */
/* The extra two are for the causes that a reader finds, which a replay can pass on. */
#define PENDING_GAPS_SHARED (GAP_RECORDED_CAUSES + 2)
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
