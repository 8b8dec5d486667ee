/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_PMU_TRACING_DATA_H
#define AUXTAP_AGENT_NODE_PMU_TRACING_DATA_H

#include "agent/node/plan/event.h"
#include "agent/store/description.h"

/* Adds the formats of the plan's tracepoints, as perf's TRACING_DATA feature. */
enum status describe_tracing_data(const struct plan *plan, const struct event *first,
				  struct description *description);

#endif
