/* SPDX-License-Identifier: MIT */
/* The tracepoints, log lines and marks around the worst findings. */
#ifndef AUXTAP_AGENT_DESK_REPORT_NEARBY_EVENTS_H
#define AUXTAP_AGENT_DESK_REPORT_NEARBY_EVENTS_H

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/report/finding_order.h"

#define NEARBY_FINDINGS	 32
#define NEARBY_REACH	 3 /* This many are shown on either side. */
#define NEARBY_LINE_SIZE 240

struct nearby_events {
	size_t count;
	/* Those before, the finding's own, those after, and the one that ended the delay. */
	struct nearby_line {
		uint64_t time_ns;
		bool is_centre;
		char text[NEARBY_LINE_SIZE];
	} lines[2 * NEARBY_REACH + 2];
};

/*
 * A finding is known only after its time has passed, so this reads the capture again, as far as
 * the last of them. It fills in lists, and points the findings to them.
 */
enum status nearby_events_gather(struct nearby_events lists[NEARBY_FINDINGS],
				 struct finding_order *order,
				 const struct analysis_context *context);

#endif
