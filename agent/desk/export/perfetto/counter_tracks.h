/* SPDX-License-Identifier: MIT */
/* A track for each --counter, with its rate summed over the CPUs. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_COUNTER_TRACKS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_COUNTER_TRACKS_H

#include "agent/desk/decode/counter_decoder.h"
#include "agent/desk/export/perfetto/tracks.h"

struct counter_track {
	const struct counter *counter; /* NULL until its first count. */
	/* The second shows how much of the time it ran. It starts at the first estimate. */
	uint64_t track, share_track;
	/* The interval whose CPUs are being added up. */
	uint64_t since_ns, time_ns;
	double value, enabled_ns, running_ns;
};

/* Start from all zeros. */
struct counter_tracks {
	struct counter_track of[MAX_COUNTERS];
};

void counter_tracks_take(struct counter_tracks *counters, struct tracks *tracks,
			 const struct count *count);
void counter_tracks_finish(struct counter_tracks *counters, struct tracks *tracks);

#endif
