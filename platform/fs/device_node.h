/* SPDX-License-Identifier: MIT */
/* From paths to the kernel's devices. */
#ifndef AUXTAP_PLATFORM_FS_DEVICE_NODE_H
#define AUXTAP_PLATFORM_FS_DEVICE_NODE_H

#include "platform/fs/file.h"

struct device_number {
	bool is_block;
	unsigned int major, minor;
};

/*
 * The device that a node stands for, or that is mounted at a resolved path. Returns 0, -ENOTBLK
 * for a mount with no block device, or -ENODEV for a path that is neither a node nor a mount point.
 */
int device_number_of(const char *path, struct device_number *number);

/* The last part of a symbolic link's target. Returns false, with an empty name, for no link. */
bool link_target_name(const char *path, char *name, size_t name_size);

#endif
