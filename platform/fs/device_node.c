// SPDX-License-Identifier: MIT
#include "platform/fs/device_node.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "platform/fs/mount_table.h"
#include "proto/base/text.h"

/* btrfs gives its files a made-up device number, so there the mount's source is looked up. */
static int mounted_device(const char *path, dev_t *device)
{
	struct mount_table mounts;
	struct stat source;
	dev_t found = 0;
	int error = -ENODEV;

	mount_table_open(&mounts);
	while (mount_table_next(&mounts)) {
		if (strcmp(mounts.place, path) != 0)
			continue;
		found = *device;
		if (!major(found) && mounts.source[0] == '/' && !stat(mounts.source, &source) &&
		    S_ISBLK(source.st_mode))
			found = source.st_rdev;
		error = major(found) ? 0 : -ENOTBLK;
	}
	mount_table_close(&mounts);
	*device = found;
	return error;
}

int device_number_of(const char *path, struct device_number *number)
{
	struct stat status;
	dev_t device;
	int error = 0;

	if (stat(path, &status))
		return -errno;
	if (S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode)) {
		device = status.st_rdev;
	} else {
		device = status.st_dev;
		error = mounted_device(path, &device);
	}
	*number = (struct device_number){ !S_ISCHR(status.st_mode), major(device), minor(device) };
	return error;
}

bool link_target_name(const char *path, char *name, size_t name_size)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target) - 1);

	target[MAX(length, 0)] = '\0';
	text_copy(name, name_size, path_name(target));
	return length > 0;
}
