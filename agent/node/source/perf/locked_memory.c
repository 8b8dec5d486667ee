// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/locked_memory.h"

#include "platform/process/machine.h"
#include "platform/process/memory.h"

#define LEAST_DATA_BYTES (32 * KIB)

/* If no data ring were larger than most_bytes. */
static uint64_t bytes_with(const struct buffer_set *set, size_t most_bytes)
{
	uint64_t bytes = buffer_set_locked_bytes(set);

	for_each_buffer(buffer, set)
		bytes -= buffer->data_bytes - MIN(buffer->data_bytes, most_bytes);
	return bytes;
}

/* As perf_mmap() counts it, in whole pages: a share for each online CPU, and then ulimit -l. */
static bool is_allowed(uint64_t bytes)
{
	uint64_t page_bytes = memory_page_bytes();
	uint64_t share = (uint64_t)kernel_setting("perf_event_mlock_kb", 0) * KIB / page_bytes;
	struct cpu_set online;

	machine_online_cpus(&online);
	return has_capability(CAPABILITY_IPC_LOCK) ||
	       kernel_setting("perf_event_paranoid", 0) < 0 ||
	       bytes / page_bytes <=
		       share * cpu_set_count(&online) + locked_memory_limit() / page_bytes;
}

void locked_memory_fit(struct buffer_set *set, const struct plan *plan)
{
	size_t least_bytes = MAX(LEAST_DATA_BYTES, memory_page_bytes());
	size_t most_bytes = plan->buffer_bytes;

	least_bytes = MAX(least_bytes, 2 * (size_t)plan->stack_bytes);
	while (!is_allowed(bytes_with(set, most_bytes))) {
		most_bytes /= 2;
		if (most_bytes < least_bytes)
			return;
	}
	for_each_buffer(buffer, set)
		buffer->data_bytes = MIN(buffer->data_bytes, most_bytes);
}
