/* SPDX-License-Identifier: MIT */
/* The collector's state in Prometheus's text format. docs/fleet.md lists the metrics. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_METRICS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_METRICS_H

#include "agent/base/writer.h"
#include "agent/desk/collector/storage/inventory.h"

void metrics_write(struct writer *out, const struct inventory *inventory);

/* NULL if the collector can take another agent, or else why not. */
const char *metrics_unhealthy_reason(const struct inventory *inventory);

#endif
