/* SPDX-License-Identifier: MIT */
/* An incident is one thing that the kernel's log tells of, in a line or in a hundred. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_LOG_INCIDENT_H
#define AUXTAP_AGENT_DESK_ANALYSES_LOG_INCIDENT_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/analyses/log/log_wording.h"
#include "agent/desk/decode/event_item.h"

#define QUOTE_SIZE	 320
#define FUNCTIONS_SIZE	 160
#define MOST_TRACE_CALLS 3

struct incident {
	const struct opener *opener; /* NULL for no incident. */
	uint64_t time_ns, last_ns;
	char quote[QUOTE_SIZE]; /* Its first line, and what a later one says of the cause. */
	char functions[FUNCTIONS_SIZE];
	size_t call_count; /* Of functions that came from a call trace. */
	struct log_task task;
	bool quote_has_task, by_program;
	bool has_died;	   /* The line with the count of oopses, "[#1]", has come. */
	bool is_explained; /* Another analysis gives its finding. */
};

void incident_open(struct incident *incident, const struct opener *opener,
		   const struct event_item *item);
/*
 * Learns what it can from a later line. Returns whether the line is a part of the incident, and so
 * no news by itself. opener is the one that the line would have alone, or NULL.
 */
bool incident_take(struct incident *incident, const struct opener *opener,
		   const struct event_item *item);
void incident_add_finding(const struct incident *incident, struct findings *findings);

#endif
