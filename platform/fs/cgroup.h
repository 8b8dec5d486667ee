/* SPDX-License-Identifier: MIT */
/* Finds the folders of the cgroups that perf events can be kept to. */
#ifndef AUXTAP_PLATFORM_FS_CGROUP_H
#define AUXTAP_PLATFORM_FS_CGROUP_H

#include "platform/fs/file.h"

/*
 * Takes a name as /proc/PID/cgroup gives it, or the folder's whole path. The folder need not exist.
 * Fails if no hierarchy with the perf_event controller is mounted.
 */
int cgroup_path(const char *name, char path[PATH_MAX]);
/* Returns a descriptor. */
int cgroup_open(const char *path);

#endif
