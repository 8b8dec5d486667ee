// SPDX-License-Identifier: MIT
/* All of a file at once, read or mapped. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "platform/fs/file.h"

#define FIRST_LOAD_BYTES 4096

int path_read_text(const char *path, char *text, size_t text_size)
{
	int fd = file_open(path);
	ssize_t got;

	text[0] = '\0';
	if (fd < 0)
		return fd;
	got = file_read(fd, text, text_size);
	file_close(&fd);
	if (got < 0 || (size_t)got == text_size) {
		text[0] = '\0';
		return got < 0 ? (int)got : -EFBIG;
	}
	while (got && isspace((unsigned char)text[got - 1]))
		got--;
	text[got] = '\0';
	return (int)got;
}

int file_map(int fd, struct span *content)
{
	struct file_status status = { 0 };
	int error = file_status(fd, &status);
	size_t bytes = (size_t)MIN(status.bytes, SIZE_MAX);
	void *mapping = error ? MAP_FAILED : mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, fd, 0);

	if (mapping != MAP_FAILED)
		*content = (struct span){ mapping, bytes };
	else if (!error)
		error = -errno;
	return error;
}

int path_map(const char *path, struct span *content)
{
	int fd = file_open_regular(path), error = fd < 0 ? fd : file_map(fd, content);

	file_close(&fd);
	return error;
}

void path_unmap(struct span *content)
{
	if (content->bytes)
		munmap((void *)content->data, content->bytes);
	*content = (struct span){ 0 };
}

/* procfs gives no size in advance, so the buffer grows as it fills. */
static int load(int fd, size_t limit_bytes, char **content, size_t *bytes)
{
	for (size_t room = FIRST_LOAD_BYTES;; room *= 2) {
		char *grown = realloc(*content, room + 1);
		ssize_t got;

		if (!grown)
			return -ENOMEM;
		*content = grown;
		got = file_read(fd, grown + *bytes, room - *bytes);
		if (got < 0)
			return (int)got;
		*bytes += (size_t)got;
		grown[*bytes] = '\0';
		if (*bytes > limit_bytes)
			return -EFBIG;
		if (*bytes < room)
			return 0;
	}
}

/* fd may be the error of a failed open. */
static int load_and_close(int fd, size_t limit_bytes, char **content, size_t *bytes)
{
	int error;

	*content = NULL;
	*bytes = 0;
	if (fd < 0)
		return fd;
	error = load(fd, limit_bytes, content, bytes);
	file_close(&fd);
	if (error) {
		free(*content);
		*content = NULL;
		*bytes = 0;
	}
	return error;
}

int path_load(const char *path, size_t limit_bytes, char **content, size_t *bytes)
{
	return load_and_close(file_open(path), limit_bytes, content, bytes);
}

int path_load_regular(const char *path, size_t limit_bytes, char **content, size_t *bytes)
{
	return load_and_close(file_open_regular(path), limit_bytes, content, bytes);
}
