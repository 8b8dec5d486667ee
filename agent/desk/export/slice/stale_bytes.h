/* SPDX-License-Identifier: MIT */
/*
 * Zeroes the part of a tracepoint's array that the kernel did not fill. It holds what an earlier
 * event left there, which may be one that a slice leaves out. See struct event_field.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_STALE_BYTES_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_STALE_BYTES_H

#include "agent/desk/decode/event_types.h"

struct stale_bytes {
	const struct event_table *table;
	struct event_type *types;
	bool has_such_arrays, out_of_memory;
	uint8_t *copy;
	size_t capacity;
};

void stale_bytes_init(struct stale_bytes *stale, const struct capture *capture);
/* Returns the records, or a copy that lasts until the next call. */
struct span stale_bytes_clear(struct stale_bytes *stale, struct span records);
void stale_bytes_free(struct stale_bytes *stale);

#endif
