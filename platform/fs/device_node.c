// SPDX-License-Identifier: MIT
#include "platform/fs/device_node.h"

#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "proto/base/text.h"

/* btrfs gives its files a made-up device number, so there the mount's source is looked up. */
static int mounted_device(const char *path, dev_t *device)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	struct stat source;
	dev_t found = 0;
	int error = -ENODEV;

	if (!mounts)
		return -ENODEV;
	while ((entry = getmntent(mounts))) {
		if (strcmp(entry->mnt_dir, path) != 0)
			continue;
		found = *device;
		if (!major(found) && entry->mnt_fsname[0] == '/' &&
		    !stat(entry->mnt_fsname, &source) && S_ISBLK(source.st_mode))
			found = source.st_rdev;
		error = major(found) ? 0 : -ENOTBLK;
	}
	endmntent(mounts);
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
	const char *slash;

	target[MAX(length, 0)] = '\0';
	slash = strrchr(target, '/');
	text_copy(name, name_size, slash ? slash + 1 : target);
	return length > 0;
}
