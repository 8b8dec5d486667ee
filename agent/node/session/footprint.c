// SPDX-License-Identifier: MIT
#include "agent/node/session/footprint.h"

#include "agent/node/session/flight.h"
#include "agent/node/source/kmsg.h"
#include "agent/node/source/perf/perf_source.h"
#include "platform/perf/perf_clock.h"
#include "platform/process/memory.h"

struct footprint footprint_of(const struct plan *plan, const struct buffer_set *set,
			      const struct link_settings *link)
{
	size_t ring_bytes = (size_t)plan->settings->ring_bytes;
	/* The log has a clock of its own, and a layout counts one even if it is empty. */
	size_t log_clock_pages = plan->kernel_log && plan->count ? PERF_CLOCK_PAGES : 0;
	size_t names_bytes =
		plan->settings->flight ? flight_names_bytes(ring_bytes, plan->names_bytes) : 0;

	return (struct footprint){
		.kernel_bytes =
			buffer_set_locked_bytes(set) + log_clock_pages * memory_page_bytes(),
		.ring_bytes = ring_bytes,
		.working_bytes =
			memory_taken(recorder_memory_bytes(ring_bytes)) - ring_bytes +
			(plan->count ? live_memory_bytes(recorder_piece_bytes(ring_bytes)) : 0) +
			(plan->kernel_log ? memory_taken(LOG_SOURCE_BYTES) : 0) +
			memory_taken(names_bytes) + link_memory_bytes(link),
	};
}
