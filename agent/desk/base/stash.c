// SPDX-License-Identifier: MIT
#include "agent/desk/base/stash.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/file.h"
#include "platform/fs/scratch_file.h"

static void check(struct stash *stash, ssize_t result)
{
	if (result >= 0 || stash->failed)
		return;
	stash->failed = true;
	say("cannot keep a scratch file in %s: %s", scratch_file_folder(), error_text(result));
	hint("set TMPDIR to a folder with room in it");
}

static size_t part_in_memory(const struct stash *stash, uint64_t offset, size_t bytes)
{
	return offset < stash->memory_bytes ? (size_t)MIN(bytes, stash->memory_bytes - offset) : 0;
}

void stash_write_at(struct stash *stash, uint64_t offset, const void *data, size_t bytes)
{
	size_t near = part_in_memory(stash, offset, bytes);

	if (!stash->memory)
		stash->memory = malloc(stash->memory_bytes);
	if (!stash->memory)
		check(stash, -ENOMEM);
	else if (near)
		memcpy(stash->memory + offset, data, near);
	if (near == bytes || stash->failed)
		return;
	if (!stash->has_file) {
		stash->fd = scratch_file_open();
		stash->has_file = true;
		check(stash, stash->fd);
	}
	check(stash, file_write_at(stash->fd, (const uint8_t *)data + near, bytes - near,
				   offset + near - stash->memory_bytes));
}

void stash_append(struct stash *stash, const void *data, size_t bytes)
{
	stash_write_at(stash, stash->bytes, data, bytes);
	stash->bytes += bytes;
}

void stash_read_at(struct stash *stash, uint64_t offset, void *data, size_t bytes)
{
	size_t near = part_in_memory(stash, offset, bytes);

	if (!stash->failed && near)
		memcpy(data, stash->memory + offset, near);
	if (!stash->failed && near < bytes) {
		ssize_t got = file_read_at(stash->fd, (uint8_t *)data + near, bytes - near,
					   offset + near - stash->memory_bytes);

		check(stash, got < 0 || (size_t)got == bytes - near ? got : -EIO);
	}
	if (stash->failed)
		memset(data, 0, bytes);
}

void stash_free(struct stash *stash)
{
	if (stash->has_file)
		file_close(&stash->fd);
	free(stash->memory);
}
