/* SPDX-License-Identifier: MIT */
/* The memory that a live capture maps, worked out without mapping it. */
#ifndef AUXTAP_AGENT_NODE_SESSION_FOOTPRINT_H
#define AUXTAP_AGENT_NODE_SESSION_FOOTPRINT_H

#include "agent/node/link/link.h"
#include "agent/node/source/perf/buffer_set.h"

struct footprint {
	uint64_t kernel_bytes; /* Data rings, AUX areas and control pages, all locked. */
	uint64_t ring_bytes;
	uint64_t working_bytes; /* For the codec, the drain and the link. */
};

struct footprint footprint_of(const struct plan *plan, const struct buffer_set *set,
			      const struct link_settings *link);

#endif
