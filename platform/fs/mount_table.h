/* SPDX-License-Identifier: MIT */
/* The process's mounts. getmntent() brings in scanf, for which the minimal board has no room. */
#ifndef AUXTAP_PLATFORM_FS_MOUNT_TABLE_H
#define AUXTAP_PLATFORM_FS_MOUNT_TABLE_H

#include <stdbool.h>

struct mount_table {
	char *text, *rest;
	const char *source, *place, *type, *options; /* Of the current mount. */
};

/* A table that failed to open is empty, and may still be closed. */
int mount_table_open(struct mount_table *table);
bool mount_table_next(struct mount_table *table);
void mount_table_close(struct mount_table *table);

#endif
