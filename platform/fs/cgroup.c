// SPDX-License-Identifier: MIT
#include "platform/fs/cgroup.h"

#include <errno.h>
#include <fcntl.h>

#include "platform/base/result.h"
#include "platform/fs/mount_table.h"
#include "proto/base/text.h"

/* The controller belongs to cgroup2, unless a hierarchy of version 1 has taken it. */
int cgroup_path(const char *name, char path[PATH_MAX])
{
	struct mount_table mounts;
	int error = -ENOENT;

	mount_table_open(&mounts);
	while (mount_table_next(&mounts)) {
		bool has_taken =
			!strcmp(mounts.type, "cgroup") && strstr(mounts.options, "perf_event");

		if (!has_taken && (!error || strcmp(mounts.type, "cgroup2") != 0))
			continue;
		if (starts_with(name, mounts.place))
			error = path_format(path, "%s", name);
		else
			error = path_format(path, "%s/%s", mounts.place, name + (*name == '/'));
		if (has_taken)
			break;
	}
	mount_table_close(&mounts);
	return error;
}

int cgroup_open(const char *path)
{
	return result_of(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}
