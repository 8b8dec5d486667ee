/* SPDX-License-Identifier: MIT */
/*
 * The time section of the hisi_ptt filter. A gap here is the ticks between two entries, and not a
 * loss. Each is predicted from the TLPs on either side of it.
 */
#ifndef AUXTAP_PROTO_CODEC_PTT_TIMES_H
#define AUXTAP_PROTO_CODEC_PTT_TIMES_H

#include "proto/codec/ptt_lanes.h"

#define PTT_PACE_BITS 10

/* Working memory. */
struct ptt_times {
	struct ptt_pace {
		uint16_t gap; /* This is the usual gap, at the low end of its jitter. */
		bool trusted; /* It was right last time. */
	} paces[1 << PTT_PACE_BITS];
};

/* Whether the time is a running count, and not a gap. It needs at least PTT_SAMPLES entries. */
bool ptt_clock_runs(enum ptt_width width, const uint8_t *entries, size_t count);

/* The most that ptt_times_encode() writes. */
size_t ptt_times_bound(enum ptt_width width, size_t count);

/* Needs at least PTT_SAMPLES entries. Returns the bytes written. */
size_t ptt_times_encode(struct ptt_times *model, enum ptt_width width, const uint8_t *entries,
			size_t count, uint8_t *out);

/* Adds the times to entries whose headers are decoded. Returns false if the input is malformed. */
bool ptt_times_decode(struct ptt_times *model, enum ptt_width width, struct cursor *in,
		      uint8_t *entries, size_t count);

#endif
