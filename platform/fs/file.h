/* SPDX-License-Identifier: MIT */
/* Files and their names. Only the loads allocate, and every descriptor closes on exec. */
#ifndef AUXTAP_PLATFORM_FS_FILE_H
#define AUXTAP_PLATFORM_FS_FILE_H

#include <limits.h>
#include <sys/types.h>

#include "proto/base/bytes.h"

enum {
	FD_STDIN,
	FD_STDOUT,
	FD_STDERR
};

/* An error of our own, since no errno says it. It lies past the kernel's last. */
#define NOT_REGULAR_FILE 4096

enum file_type {
	FILE_REGULAR,
	FILE_FOLDER,
	FILE_OTHER, /* A pipe, a socket or a device. */
};

struct file_status {
	enum file_type type;
	uint64_t bytes;
	uint64_t device, inode;
	uint64_t modified_ns;
};

/* Builds a path in a buffer of PATH_MAX. Returns 0 or -ENAMETOOLONG. */
int path_format(char path[PATH_MAX], const char *format, ...) PRINTF_LIKE(2);
/* The same for a name in a folder, whose path may end in a slash. */
int path_join(char path[PATH_MAX], const char *folder, const char *name);

/* The path itself for number 1, and for 2, "trace.axt" becomes "trace-2.axt". */
int path_numbered(char path[PATH_MAX], const char *first, size_t number);
/* What follows the last slash. */
const char *path_name(const char *path);
/* The folder that holds path. */
int path_parent(char parent[PATH_MAX], const char *path);

/* These return a descriptor. */
int file_open(const char *path);
int file_open_for_writing(const char *path); /* It must exist, and is not truncated. */
int file_create(const char *path);	     /* Mode 0600, read and write; -EEXIST if it exists. */
/* It returns -NOT_REGULAR_FILE for anything else, and never waits. */
int file_open_regular(const char *path);
/* The same, for a path that the caller has looked at already. It fills in status anew. */
int file_open_still_regular(const char *path, struct file_status *status);
/*
 * Keeps any of descriptors 0 to 2 that is closed from being given to a file of ours. It still fails
 * every read and write, and is closed in a child.
 */
void file_reserve_standard(void);
/* Makes the descriptor "to" refer to the same open file as fd, as dup2() does. */
int file_duplicate(int fd, int to);
/* Closes *fd if it is open, and sets it to -1. */
void file_close(int *fd);

/* The reads stop short only at the end of the file. */
ssize_t file_read(int fd, void *buffer, size_t bytes);
ssize_t file_read_at(int fd, void *buffer, size_t bytes, uint64_t offset);
/* One read: whatever a pipe or a terminal has, or 0 at the end. */
ssize_t file_read_some(int fd, void *buffer, size_t bytes);
/* The writes write everything or fail. */
int file_write(int fd, const void *data, size_t bytes);
int file_write_at(int fd, const void *data, size_t bytes, uint64_t offset);
/* One write: what a non-blocking descriptor takes now, or -EAGAIN. */
ssize_t file_write_some(int fd, const void *data, size_t bytes);
/* Returns whether it was blocking before. Every process that shares the open file is affected. */
bool file_set_blocking(int fd, bool blocking);
/* Locks it until it is closed. False if another has the lock; true where there are no locks. */
bool file_lock(int fd);
/* Whether another has that lock. It takes a shared one for an instant. */
bool file_is_locked(int fd);
int file_give(int fd, uint32_t uid, uint32_t gid);
/* Gives it the mode of the file at path and, as far as this user may, its owner and group. */
void file_copy_access(int fd, const char *path);
int file_sync(int fd);
void file_start_writeback(int fd); /* It does not wait. A sync reports any error. */
/* Frees the cached pages of a range that is on disk. With 0 bytes, the range has no end. */
void file_drop_cache(int fd, uint64_t offset, uint64_t bytes);
int file_truncate(int fd, uint64_t bytes);

int file_status(int fd, struct file_status *status);
int path_status(const char *path, struct file_status *status); /* Follows links. */
bool path_exists(const char *path);
bool path_is_link(const char *path);
bool path_is_fifo(const char *path);
/* Returns 0 if this thread can make a file in the folder, which it learns by making one. */
int path_probe_folder(const char *folder);
int path_remove(const char *path);
/* Returns -EEXIST if to exists and replace is not set. */
int path_rename(const char *from, const char *to, bool replace);
/* The absolute path with no links in it. */
int path_resolve(const char *path, char resolved[PATH_MAX]);
bool file_is_terminal(int fd);
/* Whether it is a file, at its start, in which file_write_at() can go back. */
bool file_is_rewritable(int fd);
/* Whether it is the file that stdout is open on, which must be written to and not replaced. */
bool file_status_is_stdout(const struct file_status *status);

/*
 * Reads a small file of sysfs or procfs as a string, less its trailing white space.
 * Returns its length, or -EFBIG if it does not fit.
 */
int path_read_text(const char *path, char *text, size_t text_size);

/* Maps a whole, regular file for reading. Unmapping an empty span does nothing. */
int file_map(int fd, struct span *content);
int path_map(const char *path, struct span *content);
void path_unmap(struct span *content);

/* Reads a whole file into the heap, with a NUL after it. Returns 0, or -EFBIG past the limit. */
int path_load(const char *path, size_t limit_bytes, char **content, size_t *bytes);
/* The same, through file_open_regular(). */
int path_load_regular(const char *path, size_t limit_bytes, char **content, size_t *bytes);

#endif
