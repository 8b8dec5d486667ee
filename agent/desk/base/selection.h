/* SPDX-License-Identifier: MIT */
/* The part of a capture that a reader shows, and how it is to read the tracer's clock. */
#ifndef AUXTAP_AGENT_DESK_BASE_SELECTION_H
#define AUXTAP_AGENT_DESK_BASE_SELECTION_H

#include "proto/pcie/ptt_clock.h"
#include "proto/pcie/tlp.h"

#define REQUESTER_IDS ((size_t)UINT16_MAX + 1)

/* Both ends belong to it. One that is not given holds everything. */
struct range {
	bool given;
	uint64_t first, last;
};

struct name_list {
	const char **items;
	size_t count;
};

/* All zeros selects everything. Gaps and notes are shown whatever it says. */
struct selection {
	/* Either of these leaves out all but TLPs. */
	bool by_requester, by_type;
	uint8_t requesters[REQUESTER_IDS / 8];
	bool codes[TLP_CODES];

	struct name_list events; /* Globs. Any leaves out the TLPs. */
	struct range address;	 /* Of a TLP's bytes, or a sample's data address. */
	struct range entries;	 /* Numbers of TLPs, from 0. Only with a PCIe trace. */
	struct range rows;	 /* Numbers of samples and log lines, from 0. Only without one. */
	struct range ticks;	 /* For TLPs. */
	struct range time_ns;	 /* For the rest: since the capture's start, or its first sample. */

	double tick_ns; /* 0 if it is not known. */
	enum ptt_clock_kind clock;
	char text[256]; /* The options that select, for a report. */
};

static inline bool range_holds(struct range range, uint64_t value)
{
	return !range.given || (value >= range.first && value <= range.last);
}

static inline bool selection_knows_tick(const struct selection *selection)
{
	return selection->tick_ns > 0;
}

static inline bool selection_has_tlps(const struct selection *selection)
{
	return !selection->events.count;
}

/* Whether any sample or log line can be selected. */
static inline bool selection_has_events(const struct selection *selection)
{
	return !selection->by_requester && !selection->by_type && !selection->entries.given &&
	       (selection->time_ns.given || !selection->ticks.given);
}

/* A tracepoint's system may be left out of the glob. */
bool event_name_matches(const char *glob, const char *name);
/* By its name, such as "sched:sched_switch". Ask once for each event, and not for each sample. */
bool selection_has_event(const struct selection *selection, const char *name);

bool selection_has_tlp(const struct selection *selection, const struct tlp *tlp, uint64_t entry,
		       uint64_t ticks);

#endif
