/* SPDX-License-Identifier: MIT */
/* The collector's state in Prometheus's text format. docs/fleet.md lists the metrics. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_METRICS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_METRICS_H

#include "agent/base/writer.h"
#include "agent/desk/collector/storage/inventory.h"

/* The most that metrics_write() writes for the accounts from this one on. */
size_t metrics_bound(const struct account *newest);
void metrics_write(struct writer *out, const struct inventory *inventory,
		   const struct account *newest);

/* NULL if the collector can take another agent, or else why not. */
const char *metrics_unhealthy_reason(const struct inventory *inventory);

#endif
