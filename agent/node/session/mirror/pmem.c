// SPDX-License-Identifier: MIT
/*
 * --ring-file /dev/pmem0: persistent memory, or RAM that memmap= or a device tree presents as such.
 */
#include <errno.h>

#include "agent/node/session/mirror/flight_mirror.h"
#include "platform/fs/device_node.h"
#include "proto/format/mirror.h"

/* A large device is read whole at its two ends, and in this many places between them. */
#define WHOLE_START_BYTES (64 * MIB)
#define WHOLE_END_BYTES	  (4 * MIB)
#define SAMPLES		  16384

/* Sets the kernel's name for it, which may be empty. */
static bool is_block_device(const char *path, char name[NAME_MAX])
{
	struct device_number number;
	struct file_status status;
	char link[PATH_MAX];

	name[0] = '\0';
	if (path_status(path, &status) || status.type != FILE_OTHER ||
	    device_number_of(path, &number) || !number.is_block)
		return false;
	path_format(link, "/sys/dev/block/%u:%u", number.major, number.minor);
	link_target_name(link, name, NAME_MAX);
	return true;
}

static bool takes(const char *path)
{
	char name[NAME_MAX];

	return starts_with(path, MIRROR_PMEM_PREFIX) || is_block_device(path, name);
}

static bool is_blank(const struct lasting_memory *memory)
{
	uint64_t stride = ROUND_UP(memory->bytes / SAMPLES + 1, MIRROR_BLOCK_BYTES);
	uint8_t block[MIRROR_BLOCK_BYTES];

	for (uint64_t at = 0; at < memory->bytes;) {
		bool skips =
			at >= WHOLE_START_BYTES && at + stride + WHOLE_END_BYTES < memory->bytes;

		if (lasting_memory_read(memory, at, block, sizeof(block)) || block[0] ||
		    memcmp(block, block + 1, sizeof(block) - 1) != 0)
			return false;
		at += skips ? stride : sizeof(block);
	}
	return true;
}

static enum status open_pmem(struct lasting_memory *memory, const char *path, bool force)
{
	uint8_t first[MIRROR_BLOCK_BYTES];
	char name[NAME_MAX];
	int error;

	if (!is_block_device(path, name))
		return mirror_refuse(path, "there is no such block device; is its driver loaded?");
	if (!starts_with(name, "pmem"))
		return mirror_refuse(path, "it is a block device, but no pmem");
	error = lasting_memory_open_device(memory, path);
	if (error)
		return mirror_refuse(
			path,
			error == -EBUSY
				? "it is in use: mounted, or held by another agent or a driver"
				: error_text(error));
	lasting_memory_read(memory, 0, first, sizeof(first));
	if (force || mirror_owns_block(first) || is_blank(memory))
		return STATUS_OK;
	mirror_refuse(path, "it holds data that is not auxtap's");
	hint("--force overwrites it");
	return STATUS_FAILED;
}

const struct mirror_row pmem_mirror = { takes, open_pmem, &flight_mirror_ops };
