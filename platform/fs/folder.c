// SPDX-License-Identifier: MIT
#include "platform/fs/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/base/result.h"

/* In the kernel's struct linux_dirent64. */
#define ENTRY_LENGTH_AT 16
#define ENTRY_NAME_AT	19

#define SNAPSHOT_FIRST_BYTES 8192

static int open_folder(const char *path)
{
	return result_of(openat(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

int folder_open(struct folder *folder, const char *path)
{
	folder->fd = open_folder(path);
	folder->error = MIN(folder->fd, 0);
	folder->at = folder->bytes = 0;
	return folder->error;
}

static bool is_dots(const char *name)
{
	return !strcmp(name, ".") || !strcmp(name, "..");
}

const char *folder_next(struct folder *folder)
{
	while (!folder->error) {
		const char *name;

		if (folder->at == folder->bytes) {
			int got = result_of(syscall(SYS_getdents64, folder->fd, folder->entries,
						    sizeof(folder->entries)));

			if (got <= 0) {
				folder->error = got;
				break;
			}
			folder->at = 0;
			folder->bytes = (size_t)got;
		}
		name = (const char *)folder->entries + folder->at + ENTRY_NAME_AT;
		folder->at += load_le16(folder->entries + folder->at + ENTRY_LENGTH_AT);
		if (!is_dots(name))
			return name;
	}
	return NULL;
}

/* Only a single call is atomic, so a listing that fills the buffer starts over. */
static int read_entries(int fd, char **entries)
{
	for (size_t capacity = SNAPSHOT_FIRST_BYTES;; capacity *= 2) {
		size_t bytes = 0;
		int got;

		free(*entries);
		*entries = malloc(capacity);
		if (!*entries)
			return -ENOMEM;
		do {
			got = result_of(
				syscall(SYS_getdents64, fd, *entries + bytes, capacity - bytes));
			if (got <= 0)
				return got ? got : (int)bytes;
			bytes += (size_t)got;
		} while (capacity - bytes > sizeof(struct dirent));
		lseek(fd, 0, SEEK_SET);
	}
}

int folder_snapshot(const char *path, char **names)
{
	int fd = open_folder(path), bytes;
	char *to;

	*names = NULL;
	bytes = fd < 0 ? fd : read_entries(fd, names);
	file_close(&fd);
	if (bytes < 0)
		return bytes;
	to = *names;
	for (int at = 0; at < bytes;) {
		const char *name = *names + at + ENTRY_NAME_AT;
		size_t size = is_dots(name) ? 0 : strlen(name) + 1;

		at += load_le16((const uint8_t *)*names + at + ENTRY_LENGTH_AT);
		to = (char *)memmove(to, name, size) + size;
	}
	*to = '\0';
	return 0;
}

void folder_close(struct folder *folder)
{
	file_close(&folder->fd);
}

int folder_make_link(const char *path, const char *target)
{
	return result_of(symlink(target, path));
}

int folder_check_writable(const char *path)
{
	return result_of(access(path, W_OK | X_OK));
}

int folder_remove(const char *path)
{
	return result_of(rmdir(path));
}

int folder_lock(const char *path)
{
	int fd = open_folder(path);

	/* On a file system that has no locks, such as some NFS mounts, this passes. */
	if (fd >= 0 && !file_lock(fd)) {
		file_close(&fd);
		return -EAGAIN;
	}
	return fd;
}

int folder_sync(const char *path)
{
	int fd = open_folder(path), error;

	if (fd < 0)
		return fd;
	error = result_of(fsync(fd));
	file_close(&fd);
	/* Some file systems have nothing to sync in a folder, and say so. */
	return error == -EINVAL ? 0 : error;
}

int folder_sync_parent(const char *path)
{
	char parent[PATH_MAX];
	int error = path_parent(parent, path);

	return error ? error : folder_sync(parent);
}

static int make_one(const char *path)
{
	struct file_status status;

	if (!path_status(path, &status))
		return status.type == FILE_FOLDER ? 0 : -ENOTDIR;
	if (mkdir(path, S_IRWXU) && errno != EEXIST)
		return -errno;
	return folder_sync_parent(path);
}

int folder_make(const char *path)
{
	char part[PATH_MAX];
	int error = path_format(part, "%s", path);

	for (size_t i = 1; !error && path[0] && path[i]; i++) {
		if (path[i] != '/')
			continue;
		part[i] = '\0';
		error = make_one(part);
		part[i] = '/';
	}
	return error ? error : make_one(path);
}

int folder_visit(const char *path, void (*visit)(void *context, const char *path, const char *name),
		 void *context)
{
	char child[PATH_MAX];
	struct folder folder;
	const char *name;

	folder_open(&folder, path);
	while ((name = folder_next(&folder)))
		if (!path_format(child, "%s/%s", path, name))
			visit(context, child, child + strlen(path) + 1);
	folder_close(&folder);
	return folder.error;
}

int folder_disk_space(int fd, struct disk_space *space)
{
	struct statfs status;

	if (fstatfs(fd, &status))
		return -errno;
	space->bytes = (uint64_t)status.f_blocks * (uint64_t)status.f_frsize;
	space->free_bytes = (uint64_t)status.f_bavail * (uint64_t)status.f_frsize;
	return 0;
}
