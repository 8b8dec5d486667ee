// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/block_guard.h"

#include "agent/node/plan/pmu.h"

/*
 * A pinned event that has failed to start reads as empty. The read runs on the event's CPU, so it
 * also waits for the end of the driver's interrupt handler there.
 */
static bool is_running(const struct buffer *buffer)
{
	const struct handle *handle = buffer->handles;
	uint64_t lost;

	return !perf_event_lost(handle->fd, handle->event->attr.read_format, &lost);
}

uint64_t block_guard_check(struct buffer *buffer)
{
	size_t block_bytes = buffer_block_bytes(buffer);
	struct trace_state *trace = &buffer->trace;
	struct perf_map *map = &buffer->map;
	bool was_guarded = trace->guarded;
	uint64_t head;

	if (!block_bytes || !buffer->enabled)
		return UINT64_MAX;
	if (was_guarded && perf_map_aux_head(map) == map->aux.tail && is_running(buffer))
		return map->aux.tail;
	trace->guarded = false;
	perf_map_show_aux_tail(map, map->aux.tail);

	head = perf_map_aux_head(map);
	trace->restarted = head & (block_bytes - 1) || (was_guarded && !is_running(buffer));
	/* Behind the guard the driver may have begun a block for which there is no room. */
	if (!trace->restarted && head - map->aux.tail < map->aux.bytes)
		return head;
	buffer_disable(buffer, EVENTS_ALL);
	return UINT64_MAX;
}

void block_guard_place(struct buffer *buffer)
{
	size_t block_bytes = buffer_block_bytes(buffer);
	uint64_t block_end = buffer->map.aux.tail + block_bytes;

	if (!block_bytes || !buffer->enabled || buffer->trace.guarded ||
	    block_end & (buffer->map.aux.bytes - 1))
		return;
	/*
	 * The handler that committed the block before must not find the guard when it begins this
	 * one.
	 */
	is_running(buffer);
	perf_map_show_aux_tail(&buffer->map, block_end);
	buffer->trace.guarded = true;
}
