// SPDX-License-Identifier: MIT
#include "agent/desk/base/spill_buffer.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/file.h"
#include "platform/fs/scratch_file.h"

static void check(struct spill_buffer *spill, ssize_t result)
{
	if (result >= 0 || spill->failed)
		return;
	spill->failed = true;
	say("cannot keep a scratch file in %s: %s", scratch_file_folder(), error_text(result));
	hint("set TMPDIR to a folder with room in it");
}

static size_t part_in_memory(const struct spill_buffer *spill, uint64_t offset, size_t bytes)
{
	return offset < spill->memory_bytes ? (size_t)MIN(bytes, spill->memory_bytes - offset) : 0;
}

void spill_write_at(struct spill_buffer *spill, uint64_t offset, const void *data, size_t bytes)
{
	size_t near = part_in_memory(spill, offset, bytes);

	if (!spill->memory)
		spill->memory = malloc(spill->memory_bytes);
	if (!spill->memory)
		check(spill, -ENOMEM);
	else if (near)
		memcpy(spill->memory + offset, data, near);
	if (near == bytes || spill->failed)
		return;
	if (!spill->has_file) {
		spill->fd = scratch_file_open();
		spill->has_file = true;
		check(spill, spill->fd);
	}
	check(spill, file_write_at(spill->fd, (const uint8_t *)data + near, bytes - near,
				   offset + near - spill->memory_bytes));
}

void spill_append(struct spill_buffer *spill, const void *data, size_t bytes)
{
	spill_write_at(spill, spill->bytes, data, bytes);
	spill->bytes += bytes;
}

void spill_read_at(struct spill_buffer *spill, uint64_t offset, void *data, size_t bytes)
{
	size_t near = part_in_memory(spill, offset, bytes);

	if (!spill->failed && near)
		memcpy(data, spill->memory + offset, near);
	if (!spill->failed && near < bytes) {
		ssize_t got = file_read_at(spill->fd, (uint8_t *)data + near, bytes - near,
					   offset + near - spill->memory_bytes);

		check(spill, got < 0 || (size_t)got == bytes - near ? got : -EIO);
	}
	if (spill->failed)
		memset(data, 0, bytes);
}

void spill_free(struct spill_buffer *spill)
{
	if (spill->has_file)
		file_close(&spill->fd);
	free(spill->memory);
}
