// SPDX-License-Identifier: MIT
#include "agent/capture/footprint.h"

#include "agent/capture/live.h"
#include "platform/memory.h"
#include "platform/perf_clock.h"

static uint64_t footprint_of_buffers(const struct layout *layout)
{
	uint64_t bytes = (uint64_t)PERF_CLOCK_PAGES * memory_page_bytes();

	for_each_buffer(buffer, layout)
		bytes += (uint64_t)memory_page_bytes() + buffer->data_bytes +
			 (buffer->tracer ? buffer->tracer->aux_bytes : 0);
	return bytes;
}

struct footprint footprint_of(const struct plan *plan, const struct layout *layout,
			      const struct link_settings *link)
{
	size_t ring_bytes = (size_t)plan->settings->ring_bytes;

	return (struct footprint){
		.kernel_bytes = footprint_of_buffers(layout),
		.ring_bytes = ring_bytes,
		.working_bytes = memory_taken(recorder_memory_bytes(ring_bytes)) - ring_bytes +
				 live_memory_bytes(recorder_piece_bytes(ring_bytes)) +
				 link_memory_bytes(link),
	};
}
