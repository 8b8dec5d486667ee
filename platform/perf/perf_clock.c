// SPDX-License-Identifier: MIT
#include "platform/perf/perf_clock.h"

#include <sys/prctl.h>

#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"

#define ATTEMPTS 3

int perf_clock_open(struct perf_clock *clock)
{
	const struct perf_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.flags = ATTR_COMM | ATTR_SAMPLE_ID_ALL | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV,
	};
	int error;

	*clock = (struct perf_clock){ .fd = perf_event_open(&attr, OWN_TASK, ANY_CPU, NO_GROUP) };
	if (clock->fd < 0)
		return clock->fd;
	error = perf_map_data(&clock->map, clock->fd, memory_page_bytes());
	if (error)
		perf_clock_close(clock);
	else
		perf_clock_measure(clock);
	return error;
}

/* Giving the thread its own name again makes the kernel write a record that ends in the time. */
void perf_clock_measure(struct perf_clock *clock)
{
	uint64_t narrowest_ns = UINT64_MAX;
	char name[TASK_NAME_SIZE] = "";

	prctl(PR_GET_NAME, name);
	for (int i = 0; i < ATTEMPTS; i++) {
		uint64_t before_ns = clock_steady_ns(), took_ns, head, stamp_at;
		struct span stamp;

		prctl(PR_SET_NAME, name);
		took_ns = clock_steady_ns() - before_ns;
		head = perf_map_data_head(&clock->map);
		stamp_at = head - sizeof(uint64_t);
		stamp = kernel_ring_peek(&clock->map.data, stamp_at, head);
		if (head != clock->map.data.tail && took_ns < narrowest_ns) {
			narrowest_ns = took_ns;
			clock->offset_ns = load_le64(stamp.data) - (before_ns + took_ns / 2);
		}
		perf_map_release_data(&clock->map, head);
	}
}

void perf_clock_close(struct perf_clock *clock)
{
	perf_unmap(&clock->map);
	file_close(&clock->fd);
}
