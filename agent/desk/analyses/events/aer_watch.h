/* SPDX-License-Identifier: MIT */
/* Finds PCIe errors in ras:aer_event and in the kernel's log, and makes one finding of each. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_EVENTS_AER_WATCH_H
#define AUXTAP_AGENT_DESK_ANALYSES_EVENTS_AER_WATCH_H

#include "agent/desk/analyses/events/aer_error.h"
#include "agent/desk/decode/event_item.h"

#define AER_RECENT_ERRORS 32

/* Start with only findings set, and firmware_severity uncorrectable. */
struct aer_watch {
	struct findings *findings;
	struct aer_error recent[AER_RECENT_ERRORS]; /* They wait here for more witnesses. */
	size_t oldest;
	struct aer_error logged; /* The one whose lines are coming. */
	enum aer_severity firmware_severity;
	unsigned int hits_since_line;
};

void aer_watch_take_hit(struct aer_watch *watch, const struct event_item *item);
void aer_watch_take_line(struct aer_watch *watch, const struct event_item *item);
void aer_watch_finish(struct aer_watch *watch);

#endif
