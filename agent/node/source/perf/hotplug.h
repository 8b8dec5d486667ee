/* SPDX-License-Identifier: MIT */
/*
 * When a CPU goes offline, the kernel detaches its CPU-wide events for good, and writes no record.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_HOTPLUG_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_HOTPLUG_H

#include "agent/node/source/perf/buffer_set.h"

/*
 * Waits for a CPU that is still coming up. Meanwhile it would refuse an event, or take it and never
 * run it.
 */
bool hotplug_is_online(int cpu);

/* Whether the buffer's CPU has been offline and is back. The first call only takes note. */
bool hotplug_cpu_returned(struct buffer *buffer);
/* Whether its CPU is online, and its tracer's PMU is still there. */
bool hotplug_can_trace(const struct buffer *buffer);
/*
 * Gives a lone tracer whose CPU is offline another one, if one is to be had. For a closed buffer.
 */
void hotplug_move_tracer(struct buffer *buffer, const struct buffer_set *set);

#endif
