// SPDX-License-Identifier: MIT
#include "agent/analyze/spool.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/file.h"
#include "platform/scratch_file.h"

static void check(struct spool *spool, ssize_t result)
{
	if (result >= 0 || spool->failed)
		return;
	spool->failed = true;
	say("cannot keep a scratch file in %s: %s", scratch_file_folder(), error_text(result));
	hint("set TMPDIR to a folder with room in it");
}

static size_t part_in_memory(const struct spool *spool, uint64_t offset, size_t bytes)
{
	return offset < spool->memory_bytes ? (size_t)MIN(bytes, spool->memory_bytes - offset) : 0;
}

void spool_write_at(struct spool *spool, uint64_t offset, const void *data, size_t bytes)
{
	size_t near = part_in_memory(spool, offset, bytes);

	if (!spool->memory)
		spool->memory = malloc(spool->memory_bytes);
	if (!spool->memory)
		check(spool, -ENOMEM);
	else if (near)
		memcpy(spool->memory + offset, data, near);
	if (near == bytes || spool->failed)
		return;
	if (!spool->has_file) {
		spool->fd = scratch_file_open();
		spool->has_file = true;
		check(spool, spool->fd);
	}
	check(spool, file_write_at(spool->fd, (const uint8_t *)data + near, bytes - near,
				   offset + near - spool->memory_bytes));
}

void spool_append(struct spool *spool, const void *data, size_t bytes)
{
	spool_write_at(spool, spool->bytes, data, bytes);
	spool->bytes += bytes;
}

void spool_read_at(struct spool *spool, uint64_t offset, void *data, size_t bytes)
{
	size_t near = part_in_memory(spool, offset, bytes);

	if (!spool->failed && near)
		memcpy(data, spool->memory + offset, near);
	if (!spool->failed && near < bytes) {
		ssize_t got = file_read_at(spool->fd, (uint8_t *)data + near, bytes - near,
					   offset + near - spool->memory_bytes);

		check(spool, got < 0 || (size_t)got == bytes - near ? got : -EIO);
	}
	if (spool->failed)
		memset(data, 0, bytes);
}

void spool_free(struct spool *spool)
{
	if (spool->has_file)
		file_close(&spool->fd);
	free(spool->memory);
}
