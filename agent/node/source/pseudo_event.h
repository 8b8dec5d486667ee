/* SPDX-License-Identifier: MIT */
/*
 * Describes a source that opens no perf event, such as the kernel's log, as if it did. perf reads
 * no file without an event, and a gap must name one.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PSEUDO_EVENT_H
#define AUXTAP_AGENT_NODE_SOURCE_PSEUDO_EVENT_H

#include "agent/node/plan/event.h"
#include "agent/store/description.h"

struct pseudo_event {
	const char *name;
	uint16_t source;
	uint64_t id;
	uint32_t type;
	uint64_t config;
	uint64_t sample_type, flags; /* Beyond those that every event has. */
};

void describe_pseudo_event(struct description *description, const struct plan *plan,
			   const struct pseudo_event *event);

#endif
