// SPDX-License-Identifier: MIT
/* The node's files, in memory. One agent runs at a time, so every lock is free. */
#include <assert.h>
#include <errno.h>

#include "platform/fs/folder.h"
#include "platform/process/memory.h"
#include "tests/helpers/simulation/world.h"

#define MAX_FILES      64
#define MAX_FILE_BYTES (2 * RING_BYTES)
#define FD_FOLDER      (FD_FIRST_FILE + MAX_FILES)

/* A file's descriptor follows from its place. With no name and no descriptor, the place is free. */
static struct file {
	char path[80];
	size_t bytes;
	unsigned int opened;
} files[MAX_FILES];

static _Alignas(4096) uint8_t contents[MAX_FILES][MAX_FILE_BYTES];

static struct file *file_at(const char *path)
{
	for (size_t i = 0; i < MAX_FILES; i++)
		if (files[i].path[0] && !strcmp(files[i].path, path))
			return &files[i];
	return NULL;
}

static struct file *file_of(int fd)
{
	assert(files[fd - FD_FIRST_FILE].opened);
	return &files[fd - FD_FIRST_FILE];
}

static uint8_t *content_of(int fd)
{
	return contents[fd - FD_FIRST_FILE];
}

void disk_erase(void)
{
	memset(files, 0, sizeof(files));
}

void disk_close_all(void)
{
	for (size_t i = 0; i < MAX_FILES; i++)
		files[i].opened = 0;
}

FAKE(int, file_open)(const char *path)
{
	struct file *file = file_at(path);

	if (!file)
		return -ENOENT;
	file->opened++;
	return FD_FIRST_FILE + (int)(file - files);
}

FAKE(int, file_open_regular)(const char *path)
{
	return file_open(path);
}

FAKE(int, file_create)(const char *path)
{
	struct file *file = files;

	if (file_at(path))
		return -EEXIST;
	while (file->path[0] || file->opened)
		file++;
	assert(file < files + MAX_FILES && strlen(path) < sizeof(file->path));
	text_copy(file->path, sizeof(file->path), path);
	file->bytes = 0;
	return file_open(path);
}

FAKE(void, file_close)(int *fd)
{
	if (*fd == FD_SOCKET)
		collector_disconnect();
	else if (*fd >= FD_FIRST_FILE && *fd < FD_FOLDER)
		file_of(*fd)->opened--;
	*fd = -1;
}

FAKE(int, file_write)(int fd, const void *data, size_t bytes)
{
	struct file *file = file_of(fd);

	process_preempt();
	assert(file->bytes + bytes <= MAX_FILE_BYTES);
	memcpy(content_of(fd) + file->bytes, data, bytes);
	file->bytes += bytes;
	return 0;
}

FAKE(ssize_t, file_read_at)(int fd, void *buffer, size_t bytes, uint64_t offset)
{
	bytes = MIN(bytes, file_of(fd)->bytes - MIN(offset, file_of(fd)->bytes));
	memcpy(buffer, content_of(fd) + offset, bytes);
	return (ssize_t)bytes;
}

FAKE(int, file_truncate)(int fd, uint64_t bytes)
{
	struct file *file = file_of(fd);

	assert(bytes <= MAX_FILE_BYTES);
	if (bytes > file->bytes)
		memset(content_of(fd) + file->bytes, 0, bytes - file->bytes);
	file->bytes = bytes;
	return 0;
}

/* A kill loses nothing that was written. A model of power cuts would have to track the syncs. */
FAKE(int, file_sync)(int fd)
{
	(void)fd;
	process_preempt();
	return 0;
}

FAKE(bool, file_lock)(int fd)
{
	return file_of(fd)->opened == 1;
}

FAKE(int, memory_map_file)(int fd, size_t bytes, void **memory)
{
	*memory = content_of(fd);
	return file_truncate(fd, bytes);
}

FAKE(int, file_map)(int fd, struct span *content)
{
	*content = (struct span){ content_of(fd), file_of(fd)->bytes };
	return 0;
}

FAKE(void, path_unmap)(struct span *content)
{
	*content = (struct span){ 0 };
}

static int status_of(const struct file *file, struct file_status *status)
{
	if (!file)
		return -ENOENT;
	*status = (struct file_status){ .type = FILE_REGULAR,
					.bytes = file->bytes,
					.inode = (uint64_t)(file - files) };
	return 0;
}

FAKE(int, file_status)(int fd, struct file_status *status)
{
	return status_of(file_of(fd), status);
}

FAKE(int, path_status)(const char *path, struct file_status *status)
{
	return status_of(file_at(path), status);
}

FAKE(bool, path_exists)(const char *path)
{
	return file_at(path);
}

FAKE(int, path_resolve)(const char *path, char resolved[PATH_MAX])
{
	return path_format(resolved, "%s", path);
}

FAKE(int, path_remove)(const char *path)
{
	struct file *file = file_at(path);

	process_preempt();
	if (file)
		file->path[0] = '\0';
	return file ? 0 : -ENOENT;
}

FAKE(int, path_rename)(const char *from, const char *to, bool replace)
{
	struct file *file = file_at(from), *replaced = file_at(to);

	if (!file || (replaced && !replace))
		return file ? -EEXIST : -ENOENT;
	if (replaced)
		replaced->path[0] = '\0';
	text_copy(file->path, sizeof(file->path), to);
	return 0;
}

/* The spool is the only folder, so a file is in it if its path has a slash. */
FAKE(int, folder_open)(struct folder *folder, const char *path)
{
	(void)path;
	folder->at = 0;
	return folder->error = 0;
}

FAKE(const char *, folder_next)(struct folder *folder)
{
	while (folder->at < MAX_FILES) {
		const char *path = files[folder->at++].path;

		if (path[0] && strchr(path, '/'))
			return path_name(path);
	}
	return NULL;
}

FAKE(void, folder_close)(struct folder *folder)
{
	folder->at = MAX_FILES;
}

FAKE(int, folder_lock)(const char *path)
{
	(void)path;
	return FD_FOLDER;
}

FAKE(int, folder_make)(const char *path)
{
	(void)path;
	return 0;
}

FAKE(int, folder_sync)(const char *path)
{
	(void)path;
	return 0;
}

FAKE(int, path_probe_folder)(const char *path)
{
	(void)path;
	return 0;
}
