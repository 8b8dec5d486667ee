/* SPDX-License-Identifier: MIT */
/*
 * Writes the attrs of an exported perf.data. In places, perf needs them to differ from those that
 * the kernel was given.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_ATTRS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_ATTRS_H

#include "agent/store/capture.h"

/*
 * The sample fields that options such as -g and -d gave to the events of a live capture. perf gives
 * them to every event, and some of its commands use a field only if all events have it.
 */
uint64_t perf_shared_fields(const struct capture *capture);

/* Writes PERF_ATTR_SIZE_PORTABLE bytes. A replay's attrs stay as perf made them. */
void perf_put_event_attr(struct packer *packer, const struct capture *capture,
			 const struct event_entry *event, uint64_t shared_fields);

#endif
