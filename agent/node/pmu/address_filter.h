/* SPDX-License-Identifier: MIT */
/*
 * The address filters of an instruction trace. People write them as for perf, with symbols:
 *
 *   filter|start|stop|tracestop START [/ SIZE-OR-LAST-SYMBOL] [@ FILE]
 *
 * The kernel takes only numbers: kernel addresses, or offsets in a file.
 */
#ifndef AUXTAP_AGENT_NODE_PMU_ADDRESS_FILTER_H
#define AUXTAP_AGENT_NODE_PMU_ADDRESS_FILTER_H

#include "agent/node/plan/event.h"

#define ADDRESS_FILTER_SIZE 4096

/* Replaces the event's filter with the kernel's form of it. */
enum status address_filter_resolve(const struct plan *plan, struct event *event);

#endif
