/* SPDX-License-Identifier: MIT */
/* Zeroes the part of a tracepoint's array that the kernel did not fill: see struct event_field. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_STALE_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_STALE_H

#include "agent/desk/decode/event_types.h"

struct perf_stale {
	const struct event_table *table;
	struct event_type *types;
	bool has_such_arrays, out_of_memory;
	uint8_t *copy;
	size_t capacity;
};

void perf_stale_init(struct perf_stale *stale, const struct capture *capture);
/* Returns the records, or a copy that lasts until the next call. */
struct span perf_stale_clear(struct perf_stale *stale, struct span records);
void perf_stale_free(struct perf_stale *stale);

#endif
