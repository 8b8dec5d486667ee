// SPDX-License-Identifier: MIT
#include "platform/net/unix_socket.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "proto/base/text.h"

#define LISTEN_BACKLOG 64

static int open_at(const char *path, int flags,
		   int (*attach)(int, const struct sockaddr *, socklen_t))
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd, error;

	if (!text_copy(address.sun_path, sizeof(address.sun_path), path))
		return -ENAMETOOLONG;
	fd = result_of(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
	if (fd < 0)
		return fd;
	/* bind() gives the name the socket's own mode, so that it is never open to others. */
	error = result_of(fchmod(fd, S_IRUSR | S_IWUSR));
	error = error ? error
		      : result_of(attach(fd, (const struct sockaddr *)&address, sizeof(address)));
	if (error)
		close(fd);
	return error ? error : fd;
}

int unix_socket_check(const char *path)
{
	char folder[PATH_MAX];
	struct stat status;
	int fd = open_at(path, SOCK_NONBLOCK, connect), error = MIN(fd, 0);

	file_close(&fd);
	if (!error || error == -EAGAIN)
		return -EADDRINUSE;
	if (error != -ENOENT && error != -ECONNREFUSED)
		return error;
	if (!lstat(path, &status) && !S_ISSOCK(status.st_mode))
		return -EEXIST;
	error = path_parent(folder, path);
	return error ? error : result_of(access(folder, W_OK));
}

int unix_socket_listen(const char *path)
{
	int fd, error = unix_socket_check(path);

	if (error)
		return error;
	unlink(path);
	fd = open_at(path, SOCK_NONBLOCK, bind);
	error = fd < 0 ? fd : result_of(listen(fd, LISTEN_BACKLOG));
	if (error)
		file_close(&fd);
	return error ? error : fd;
}

int unix_socket_accept(int listener)
{
	return result_of(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int unix_socket_connect(const char *path)
{
	return open_at(path, 0, connect);
}

void unix_socket_path_in(char path[UNIX_SOCKET_PATH_SIZE], int folder, const char *name)
{
	snprintf(path, UNIX_SOCKET_PATH_SIZE, "/proc/self/fd/%d/%s", folder, name);
}
