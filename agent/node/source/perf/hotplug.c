// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/hotplug.h"

#include "agent/node/pmu/tracer_cpu.h"
#include "platform/fs/file.h"
#include "platform/fs/sysfs.h"

#define CPU_FOLDER "devices/system/cpu/cpu%d"

bool hotplug_is_online(int cpu)
{
	uint64_t online = 1;

	sysfs_number(&online, CPU_FOLDER "/online", cpu);
	return online;
}

/*
 * The topology folder is made anew each time that a CPU comes up, so its inode tells even of an
 * absence that lay between two looks, as in a suspend.
 */
bool hotplug_cpu_returned(struct buffer *buffer)
{
	uint64_t before = buffer->cpu_inode;
	struct file_status status;
	char path[PATH_MAX];

	if (path_format(path, "%s/" CPU_FOLDER "/topology", sysfs_root(), buffer->cpu) ||
	    path_status(path, &status) || status.inode == before || !hotplug_is_online(buffer->cpu))
		return false;
	buffer->cpu_inode = status.inode;
	return before;
}

bool hotplug_can_trace(const struct buffer *buffer)
{
	const struct event *tracer = buffer->tracer;

	if (buffer_has_tracer(buffer) &&
	    (tracer->removed || !sysfs_has(SYSFS_PMUS "/%s", tracer->pmu)))
		return false;
	/* An open event of a lone tracer has been moved by its driver. */
	return (buffer_has_lone_tracer(buffer) && buffer->map.control) ||
	       hotplug_is_online(buffer->cpu);
}

void hotplug_move_tracer(struct buffer *buffer, const struct buffer_set *set)
{
	struct cpu_set taken = { 0 };
	int cpu;

	if (!buffer_has_lone_tracer(buffer) || hotplug_is_online(buffer->cpu))
		return;
	for_each_buffer(other, set)
		if (buffer_has_lone_tracer(other))
			cpu_set_add(&taken, other->cpu);
	cpu = tracer_spare_cpu(buffer->tracer, &taken);
	if (cpu >= 0)
		buffer->cpu = cpu;
}
