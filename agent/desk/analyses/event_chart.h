/* SPDX-License-Identifier: MIT */
/* Samples over time, in a fixed number of steps that grow with the capture. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_EVENT_CHART_H
#define AUXTAP_AGENT_DESK_ANALYSES_EVENT_CHART_H

#include "agent/base/json.h"
#include "agent/desk/base/tally.h"

#define CHART_STEPS  256
#define CHART_EVENTS 256 /* Those that first appear after so many are only ever in the rest. */

/* Start with only start_ns set. It is large: keep it off the stack. */
struct event_chart {
	uint64_t start_ns;
	unsigned int doublings;
	size_t series_count, step_count;
	uint64_t counts[CHART_EVENTS + 1][CHART_STEPS];
};

/* event is the index of the event's row in a tally. time_ns is no earlier than the start. */
void event_chart_add(struct event_chart *chart, size_t event, uint64_t time_ns);
/* events is that tally, sorted. */
void event_chart_write_json(const struct event_chart *chart, const struct tally *events,
			    struct json *json);

#endif
