// SPDX-License-Identifier: MIT
#include "agent/capture/hotplug.h"

#include "platform/sysfs.h"

#define CPU_FOLDER "devices/system/cpu/cpu%d"

/*
 * The topology folder is made anew each time that a CPU comes up, so its inode tells even of an
 * absence that lay between two looks, as in a suspend.
 */
bool hotplug_cpu_returned(struct buffer *buffer)
{
	uint64_t before = buffer->cpu_inode, online = 1;
	struct file_status status;
	char path[PATH_MAX];

	if (path_format(path, "%s/" CPU_FOLDER "/topology", sysfs_root(), buffer->cpu) ||
	    path_status(path, &status) || status.inode == before)
		return false;
	/* This read waits for a CPU that is halfway up, and would still refuse events. */
	sysfs_number(&online, CPU_FOLDER "/online", buffer->cpu);
	if (online)
		buffer->cpu_inode = status.inode;
	return online && before;
}
