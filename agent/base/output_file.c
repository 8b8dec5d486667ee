// SPDX-License-Identifier: MIT
#include "agent/base/output_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "platform/base/random.h"
#include "platform/fs/folder.h"

#define BUFFER_BYTES ((size_t)64 << 10)

static enum status refuse_existing(const struct output_file *file)
{
	say("%s exists", file->name);
	hint("name another file, or replace it with --force");
	return STATUS_FAILED;
}

/* The temporary name is short, since the final one may be as long as a name can be. */
static int create_beside(struct output_file *file, const char *path, bool exists)
{
	/* A link stays, and what it leads to is replaced. */
	int result = exists ? path_resolve(path, file->path) : path_format(file->path, "%s", path);
	const char *slash = strrchr(file->path, '/');
	uint64_t unique;

	random_fill(&unique, sizeof(unique));
	if (!result)
		result = path_format(file->temporary, "%.*s.auxtap-%016" PRIx64 ".tmp",
				     slash ? (int)(slash + 1 - file->path) : 0, file->path, unique);
	if (result)
		return result;
	unfinished_file_add(&file->unfinished, file->temporary);
	return file_create(file->temporary);
}

enum status output_file_open(struct output_file *file, const char *path, unsigned int flags)
{
	struct file_status status;
	int fd = path_status(path, &status);
	bool exists = !fd;

	*file = (struct output_file){ .writer.fd = -1,
				      .name = path,
				      .force = flags & OUTPUT_FORCE };
	if (!strcmp(path, "-") || (exists && file_status_is_stdout(&status))) {
		file->name = "stdout";
		fd = FD_STDOUT;
	} else if (exists && status.type != FILE_REGULAR) {
		fd = file_open_for_writing(path);
	} else if (path_exists(path) && !file->force) {
		return refuse_existing(file);
	} else if (exists || fd == -ENOENT) {
		fd = create_beside(file, path, exists);
	}
	if (fd < 0)
		return fail("cannot create %s: %s", path, error_text(fd));
	file->writer = writer_over(fd, malloc(BUFFER_BYTES), BUFFER_BYTES);
	file->seekable = file_is_rewritable(fd);
	if (flags & OUTPUT_BINARY && file_is_terminal(fd)) {
		say("%s is a terminal, and this output is binary", file->name);
		hint("redirect it, or name a file with -o");
		return STATUS_USAGE;
	}
	return file->writer.buffer ? STATUS_OK : fail("out of memory");
}

enum status output_file_commit(struct output_file *file)
{
	int error = writer_flush(&file->writer);

	if (!error && file->temporary[0]) {
		error = file_sync(file->writer.fd);
		if (!error)
			error = path_rename(file->temporary, file->path, file->force);
		if (error == -EEXIST)
			return refuse_existing(file);
		/* Best effort: a folder may be writable and yet not readable. */
		folder_sync_parent(file->path);
	}
	if (error && error != -EPIPE)
		return fail("cannot write to %s: %s", file->name, error_text(error));
	return STATUS_OK;
}

void output_file_close(struct output_file *file)
{
	if (file->unfinished.path)
		path_remove(file->temporary);
	unfinished_file_keep(&file->unfinished);
	if (file->writer.fd != FD_STDOUT)
		file_close(&file->writer.fd);
	free(file->writer.buffer);
}
