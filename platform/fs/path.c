// SPDX-License-Identifier: MIT
/* The names of files. */
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/base/random.h"
#include "platform/base/result.h"
#include "platform/fs/file.h"

#define NO_REPLACE 1 /* RENAME_NOREPLACE */

int path_format(char path[PATH_MAX], const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, PATH_MAX, format, arguments);
	va_end(arguments);
	return length < 0 || length >= PATH_MAX ? -ENAMETOOLONG : 0;
}

int path_join(char path[PATH_MAX], const char *folder, const char *name)
{
	size_t length = strlen(folder), name_size = strlen(name) + 1;

	length -= length && folder[length - 1] == '/';
	if (length + 1 + name_size > PATH_MAX)
		return path_format(path, "%s/%s", folder, name);
	memcpy(path, folder, length + 1);
	path[length] = '/';
	memcpy(path + length + 1, name, name_size);
	return 0;
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

int path_numbered(char path[PATH_MAX], const char *first, size_t number)
{
	const char *name = path_name(first), *dot = strrchr(name, '.');
	size_t stem = dot && dot != name ? (size_t)(dot - first) : strlen(first);

	if (number == 1)
		return path_format(path, "%s", first);
	return path_format(path, "%.*s-%zu%s", (int)stem, first, number, first + stem);
}

int path_parent(char parent[PATH_MAX], const char *path)
{
	int error = path_format(parent, "%s", path);
	const char *folder = dirname(parent);

	memmove(parent, folder, strlen(folder) + 1);
	return error;
}

bool path_exists(const char *path)
{
	struct stat status;

	return !lstat(path, &status);
}

bool path_is_link(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && S_ISLNK(status.st_mode);
}

bool path_is_fifo(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISFIFO(status.st_mode);
}

int path_probe_folder(const char *folder)
{
	char path[PATH_MAX];
	unsigned int unique;
	int fd;

	random_fill(&unique, sizeof(unique));
	fd = path_format(path, "%s/.probe-%x", folder, unique);
	fd = fd ? fd : file_create(path);
	if (fd < 0)
		return fd;
	file_close(&fd);
	path_remove(path);
	return 0;
}

int path_remove(const char *path)
{
	return result_of(unlink(path));
}

int path_rename(const char *from, const char *to, bool replace)
{
	if (!replace) {
		if (!syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, NO_REPLACE))
			return 0;
		/* NFS, 9p and JFFS2 do not know the flag. */
		if (errno != EINVAL && errno != ENOSYS)
			return -errno;
		if (path_exists(to))
			return -EEXIST;
	}
	return result_of(rename(from, to));
}

int path_resolve(const char *path, char resolved[PATH_MAX])
{
	return realpath(path, resolved) ? 0 : -errno;
}
