/* SPDX-License-Identifier: MIT */
/* Watches the main loop and the link thread, to tell afterwards which of them could not keep up. */
#ifndef AUXTAP_AGENT_NODE_SESSION_BOTTLENECK_H
#define AUXTAP_AGENT_NODE_SESSION_BOTTLENECK_H

#include "agent/node/link/link.h"
#include "agent/node/recorder/recorder.h"

struct time_spent {
	uint64_t wall_ns, slept_ns, cpu_ns;
};

struct bottleneck {
	uint64_t slept_ns; /* The main loop adds the time of each wait. */

	struct time_spent older, newer; /* The last two readings. */
	uint64_t gaps;
	bool capture_was_busy;
	/* What the link thread did, each time that the ring was seen to be full. */
	uint64_t sightings[LIMITS];
};

void bottleneck_start(struct bottleneck *bottleneck);
/* After each drain. */
void bottleneck_watch(struct bottleneck *bottleneck, const struct recorder *recorder,
		      const struct link *link);
/* For advise_on_loss(). */
uint32_t bottleneck_limits(const struct bottleneck *bottleneck);

#endif
