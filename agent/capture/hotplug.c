// SPDX-License-Identifier: MIT
#include "agent/capture/hotplug.h"

#include "agent/pmu/pmu.h"
#include "platform/machine.h"
#include "platform/sysfs.h"

#define CPU_FOLDER "devices/system/cpu/cpu%d"

/* This read waits for a CPU that is halfway up, and would still refuse events. */
static bool is_online(int cpu)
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
	    path_status(path, &status) || status.inode == before || !is_online(buffer->cpu))
		return false;
	buffer->cpu_inode = status.inode;
	return before;
}

bool hotplug_can_trace(const struct buffer *buffer)
{
	const struct event *tracer = buffer->tracer;

	if (tracer && (tracer->removed || !sysfs_has(SYSFS_PMUS "/%s", tracer->pmu)))
		return false;
	/* An open event of a lone tracer has been moved by its driver. */
	return (tracer && tracer->row->aux->one_per_pmu && buffer->map.control) ||
	       is_online(buffer->cpu);
}

void hotplug_move_tracer(struct buffer *buffer)
{
	struct cpu_set cpus, node;

	if (!buffer->tracer || !buffer->tracer->row->aux->one_per_pmu || is_online(buffer->cpu))
		return;
	machine_online_cpus(&cpus);
	if (!pmu_cpus(buffer->tracer->pmu, &node))
		cpu_set_intersect(&cpus, &node);
	if (cpu_set_count(&cpus))
		buffer->cpu = cpu_set_next(&cpus, -1);
}
