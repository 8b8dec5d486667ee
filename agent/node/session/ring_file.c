// SPDX-License-Identifier: MIT
#include "agent/node/session/ring_file.h"

#include <errno.h>

#include "platform/process/memory.h"
#include "proto/format/file_kind.h"

#define MOST_SET_ASIDE 4

static enum status refuse(const char *path, int error)
{
	return fail("--ring-file: cannot use %s: %s", path,
		    error == -EBUSY || error == -EEXIST ? "another agent has it"
		    : error == -EBADMSG			? "it exists, and is no ring file"
		    : error == -EINVAL || error == -ENODEV
			    ? "it cannot be mapped there; put it on a tmpfs"
			    : error_text(error));
}

static int set_aside(const char *path, char aside[PATH_MAX])
{
	int error = -EEXIST;

	for (size_t number = 2; error == -EEXIST && number < 2 + MOST_SET_ASIDE; number++) {
		error = path_numbered(aside, path, number);
		error = error ? error : path_rename(path, aside, false);
	}
	return error == -EEXIST ? -ENOTEMPTY : error;
}

/* Returns 0 if the path is free, -ENOTEMPTY if what it holds has to stay, or an error. */
static int rescue(const char *path, struct span image, struct spool_folder *spool,
		  const struct user *user)
{
	const struct ring_image_header *header = ring_image_header(image);
	char saved[PATH_MAX];
	int error;

	if (header && header->marks.head == header->marks.tail)
		return path_remove(path);
	error = spool && spool_save_ring_file(spool, image, user, saved) ? path_remove(path)
									 : set_aside(path, saved);
	if (!error)
		say("what the last agent left in %s is now %s", path, saved);
	return error;
}

/* What is at the path already. Start with no descriptor and no image. */
struct earlier {
	const char *path; /* With its links followed. */
	char resolved[PATH_MAX];
	int fd; /* Locked, or -1 if the path is free. */
	struct span image;
};

/*
 * Opens and locks what is at the path. The agent that had the lock before may have put another file
 * there meanwhile, so the path is checked again.
 */
static int open_earlier(struct earlier *earlier)
{
	struct file_status opened, named;
	int error = path_status(earlier->path, &named);

	/* A link that leads nowhere is no free path. */
	if (error)
		return error == -ENOENT && !path_exists(earlier->path) ? 0 : error;
	if (!path_resolve(earlier->path, earlier->resolved))
		earlier->path = earlier->resolved;
	earlier->fd = file_open_regular(earlier->path);
	if (earlier->fd < 0)
		return earlier->fd == -NOT_REGULAR_FILE ? -EBADMSG : earlier->fd;
	if (!file_lock(earlier->fd) || file_status(earlier->fd, &opened) ||
	    path_status(earlier->path, &named) || opened.inode != named.inode)
		return -EBUSY;
	if (!named.bytes)
		return 0;
	error = file_map(earlier->fd, &earlier->image);
	return !error && file_kind(earlier->image)->content != CONTENT_RING ? -EBADMSG : error;
}

static void close_earlier(struct earlier *earlier)
{
	path_unmap(&earlier->image);
	file_close(&earlier->fd);
}

enum status ring_file_check(const char *path)
{
	struct earlier earlier = { path, .fd = -1 };
	int error = open_earlier(&earlier);
	char folder[PATH_MAX];

	close_earlier(&earlier);
	error = error ? error : path_parent(folder, earlier.path);
	error = error ? error : path_probe_folder(folder);
	return error ? refuse(path, error) : STATUS_OK;
}

static int create(struct ring_file *file, const char *path)
{
	int fd = file_create(path);

	if (fd >= 0 && file_lock(fd)) {
		file->fd = fd;
		return 0;
	}
	if (fd < 0)
		return fd;
	file_close(&fd);
	return -EBUSY;
}

enum status ring_file_open(struct ring_file *file, struct spool_folder *spool,
			   const struct user *user)
{
	struct earlier earlier = { file->path, .fd = -1 };
	int error = open_earlier(&earlier);

	if (!error && earlier.fd >= 0)
		error = earlier.image.bytes ? rescue(earlier.path, earlier.image, spool, user)
					    : path_remove(earlier.path);
	error = error ? error : create(file, earlier.path);
	close_earlier(&earlier);
	if (error != -ENOTEMPTY)
		return error ? refuse(file->path, error) : STATUS_OK;
	say("%s and %d set aside hold what earlier agents left, so this ring is in memory only",
	    file->path, MOST_SET_ASIDE);
	hint("send them, remove them, and start again");
	return STATUS_OK;
}

/* The header goes first, so that a file that is left half made is known for what it is. */
enum status ring_file_map(struct ring_file *file, struct span description, size_t names_bytes,
			  size_t ring_bytes)
{
	struct ring_image_header header = { .version = RING_IMAGE_VERSION,
					    .names_capacity = names_bytes,
					    .ring_bytes = ring_bytes,
					    .description_bytes = description.bytes };
	size_t names_at = sizeof(header) + description.bytes;
	void *mapping = NULL;
	int error;

	memcpy(header.magic, RING_IMAGE_MAGIC, sizeof(header.magic));
	file->mapped_bytes = names_at + names_bytes + ring_bytes;
	error = file_write(file->fd, &header, sizeof(header));
	error = error ? error : memory_map_file(file->fd, file->mapped_bytes, &mapping);
	if (error) {
		file_truncate(file->fd, 0);
		return refuse(file->path, error);
	}
	file->header = mapping;
	memcpy(file->header + 1, description.data, description.bytes);
	file->names = (uint8_t *)mapping + names_at;
	file->ring = file->names + names_bytes;
	return STATUS_OK;
}

void ring_file_close(struct ring_file *file, bool keep)
{
	memory_release(file->header, file->mapped_bytes);
	if (file->header && keep)
		say("%s keeps what was not delivered", file->path);
	else if (file->header)
		file_truncate(file->fd, 0);
	file_close(&file->fd);
}
