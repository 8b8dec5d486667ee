/* SPDX-License-Identifier: MIT */
/* When a CPU goes offline, the kernel detaches its CPU-wide events for good, and writes no record.
 */
#ifndef AUXTAP_AGENT_CAPTURE_HOTPLUG_H
#define AUXTAP_AGENT_CAPTURE_HOTPLUG_H

#include "agent/capture/buffer.h"

/* Whether the buffer's CPU has been offline and is back. The first call only takes note. */
bool hotplug_cpu_returned(struct buffer *buffer);

#endif
