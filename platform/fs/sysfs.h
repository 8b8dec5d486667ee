/* SPDX-License-Identifier: MIT */
/* sysfs and tracefs. SYSFS_PATH and TRACEFS_PATH move them, as they do for perf. */
#ifndef AUXTAP_PLATFORM_FS_SYSFS_H
#define AUXTAP_PLATFORM_FS_SYSFS_H

#include "platform/fs/folder.h"
#include "proto/base/cpu_set.h"

#define SYSFS_PMUS "bus/event_source/devices"

const char *sysfs_root(void);
bool sysfs_moved(void);

/* The formats give paths below the root. */
bool sysfs_has(const char *format, ...) PRINTF_LIKE(1);
int sysfs_text(char *text, size_t text_size, const char *format, ...) PRINTF_LIKE(3);
int sysfs_number(uint64_t *value, const char *format, ...) PRINTF_LIKE(2);
int sysfs_cpus(struct cpu_set *cpus, const char *format, ...) PRINTF_LIKE(2);
int sysfs_folder(struct folder *folder, const char *format, ...) PRINTF_LIKE(2);

/* Finds a device of a bus whose modalias holds the text, whether or not it has a driver. */
bool sysfs_find_device(const char *bus, const char *alias, char *device, size_t device_size);

#define TRACEFS_USUAL_PLACE "/sys/kernel/tracing"

/*
 * Finds tracefs, and mounts it if it is missing. Returns 0, -EACCES if the one at path may not be
 * read, -EPERM if none may be mounted, or -ENODEV if the kernel has none.
 */
int tracefs_find(char path[PATH_MAX]);

#endif
