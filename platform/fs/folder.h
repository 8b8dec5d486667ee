/* SPDX-License-Identifier: MIT */
/* Folders. Listing one takes no heap, unlike opendir(). */
#ifndef AUXTAP_PLATFORM_FS_FOLDER_H
#define AUXTAP_PLATFORM_FS_FOLDER_H

#include "platform/fs/file.h"

struct folder {
	int fd;
	int error; /* Set if the listing ended early. */
	size_t at, bytes;
	uint8_t entries[2048];
};

/* A folder that failed to open lists as empty, and may still be closed. */
int folder_open(struct folder *folder, const char *path);
/* The next name other than "." and "..", valid until the next call, or NULL at the end. */
const char *folder_next(struct folder *folder);
void folder_close(struct folder *folder);

/*
 * All the names at one moment, so that a file that is being renamed shows once. They are in the
 * heap, each with its NUL, and an empty one is the last. Free them either way.
 */
int folder_snapshot(const char *path, char **names);

#define for_each_folder_name(name, names) \
	for (const char *name = (names); *(name); (name) += strlen(name) + 1)

/* Calls visit() for each name, which is the end of its path. Returns the listing's error. */
int folder_visit(const char *path, void (*visit)(void *context, const char *path, const char *name),
		 void *context);

struct disk_space {
	uint64_t bytes, free_bytes; /* Free for a user other than root. */
};

/* Of the file system that an open folder is on. */
int folder_disk_space(int fd, struct disk_space *space);

/* Makes the folder and its parents with mode 0700, and syncs each new name. It may exist. */
int folder_make(const char *path);
/* Makes path a symbolic link. Returns -EEXIST if it exists. */
int folder_make_link(const char *path, const char *target);
/* Returns 0 if this user may make files in it. */
int folder_check_writable(const char *path);
/* Fails unless it is empty. */
int folder_remove(const char *path);
/* Returns a descriptor that holds the folder's lock, or -EAGAIN if another process has it. */
int folder_lock(const char *path);
/* Puts the folder's list of names on disk. */
int folder_sync(const char *path);
/* The same for the folder that holds path. */
int folder_sync_parent(const char *path);

#endif
