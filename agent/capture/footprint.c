// SPDX-License-Identifier: MIT
#include "agent/capture/footprint.h"

#include "agent/capture/live.h"
#include "platform/memory.h"

struct footprint footprint_of(const struct plan *plan, const struct layout *layout,
			      const struct link_settings *link)
{
	size_t ring_bytes = (size_t)plan->settings->ring_bytes;

	return (struct footprint){
		.kernel_bytes = layout_locked_bytes(layout),
		.ring_bytes = ring_bytes,
		.working_bytes = memory_taken(recorder_memory_bytes(ring_bytes)) - ring_bytes +
				 live_memory_bytes(recorder_piece_bytes(ring_bytes)) +
				 link_memory_bytes(link),
	};
}
