/* SPDX-License-Identifier: MIT */
/*
 * The machine changing under a capture. Each change becomes a note and a message. Nothing here
 * wakes the capture: it looks when it is awake anyway, so a note's time is that of the look.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_CHANGES_H
#define AUXTAP_AGENT_NODE_SOURCE_CHANGES_H

#include "agent/node/plan/event.h"
#include "agent/node/recorder/recorder.h"

struct cpu_look {
	struct cpu_set online;
	struct cpu_set followed; /* Those that hotplug_cpu_returned() was asked about. */
	struct cpu_set returned; /* Those for which it said yes. */
};

/* Brings online, the CPUs that the capture knows to be so, up to date. */
void changes_of_cpus(struct recorder *recorder, const struct plan *plan, struct cpu_set *online,
		     const struct cpu_look *look);
/* For each --device and each tracer. The first call only takes note. */
void changes_of_devices(struct recorder *recorder, const struct plan *plan, bool first);
/* boot_ns holds what clock_boot_wall_ns() said last. */
void changes_of_clock(struct recorder *recorder, uint64_t *boot_ns);

#endif
