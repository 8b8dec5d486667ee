/* SPDX-License-Identifier: MIT */
/*
 * Memory that keeps its content through a reset: a reserved range of RAM, or a pmem device. It is
 * reached past the CPU's caches and the page cache, which a reset would empty, and so only in
 * whole, aligned units. The calls here take any range, and allocate nothing once it is open.
 */
#ifndef AUXTAP_PLATFORM_FS_LASTING_MEMORY_H
#define AUXTAP_PLATFORM_FS_LASTING_MEMORY_H

#include "platform/fs/file.h"

#define PHYSICAL_MEMORY_PATH "/dev/mem"

struct lasting_memory {
	uint64_t bytes;
	size_t unit_bytes;
	/* Moves whole units between the buffer and the memory. */
	int (*transfer)(const struct lasting_memory *memory, uint64_t at, uint8_t *buffer,
			size_t bytes, bool writes);
	uint8_t *buffer;
	void *mapping; /* Of a range, or NULL. */
	int fd;	       /* Of a device, or -1. */
};

/* These return -EBUSY if another has it. Close it either way. */
int lasting_memory_open_range(struct lasting_memory *memory, uint64_t address, size_t bytes);
int lasting_memory_open_device(struct lasting_memory *memory, const char *path);
void lasting_memory_close(struct lasting_memory *memory);

/* Both go on past an error, and return the first. What cannot be read comes as zeros. */
int lasting_memory_read(const struct lasting_memory *memory, uint64_t at, void *to, size_t bytes);
int lasting_memory_write(const struct lasting_memory *memory, uint64_t at, const void *from,
			 size_t bytes);

#endif
