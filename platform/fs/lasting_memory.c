// SPDX-License-Identifier: MIT
#include "platform/fs/lasting_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "platform/base/result.h"

#define BUFFER_BYTES ((size_t)32 << 10)
#define SECTOR_BYTES 4096 /* The largest that a pmem device has. */

static int map(void **mapping, size_t bytes, int flags, int fd, uint64_t offset)
{
	void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, fd, (off_t)offset);

	if (mapped == MAP_FAILED)
		return -errno;
	madvise(mapped, bytes, MADV_DONTFORK);
	*mapping = mapped;
	return 0;
}

/* Direct I/O needs it to be aligned as well. */
static int map_buffer(struct lasting_memory *memory)
{
	void *buffer = NULL;
	int error = map(&buffer, BUFFER_BYTES, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	memory->buffer = buffer;
	return error;
}

/* On Arm this is device memory, where the unaligned accesses of memcpy() would fault. */
static int transfer_words(const struct lasting_memory *memory, uint64_t at, uint8_t *buffer,
			  size_t bytes, bool writes)
{
	volatile uint32_t *word = (volatile uint32_t *)memory->mapping + at / sizeof(*word);

	for (const uint8_t *end = buffer + bytes; buffer < end; buffer += sizeof(*word), word++) {
		if (writes)
			*word = load_le32(buffer);
		else
			store_le32(buffer, *word);
	}
	/* What is written next must not arrive first. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return 0;
}

/*
 * O_SYNC makes the mapping uncached. The descriptor would reach all of physical memory, so it is
 * closed at once. The lock belongs to the open file, which lasts as long as the mapping.
 */
int lasting_memory_open_range(struct lasting_memory *memory, uint64_t address, size_t bytes)
{
	struct flock range = { .l_type = F_WRLCK,
			       .l_start = (off_t)address,
			       .l_len = (off_t)bytes };
	int fd = result_of(open(PHYSICAL_MEMORY_PATH, O_RDWR | O_SYNC | O_CLOEXEC)),
	    error = MIN(fd, 0);

	*memory = (struct lasting_memory){ bytes, sizeof(uint32_t), transfer_words, .fd = -1 };
	if (!error && fcntl(fd, F_OFD_SETLK, &range))
		error = errno == EAGAIN ? -EBUSY : -errno;
	if (!error)
		error = map(&memory->mapping, bytes, MAP_SHARED, fd, address);
	file_close(&fd);
	return error ? error : map_buffer(memory);
}

static int transfer_sectors(const struct lasting_memory *memory, uint64_t at, uint8_t *buffer,
			    size_t bytes, bool writes)
{
	if (writes)
		return file_write_at(memory->fd, buffer, bytes, at);
	return file_read_at(memory->fd, buffer, bytes, at) == (ssize_t)bytes ? 0 : -EIO;
}

/* O_EXCL fails if the device or one of its partitions is mounted, swapped to or held otherwise. */
int lasting_memory_open_device(struct lasting_memory *memory, const char *path)
{
	int fd = result_of(open(path, O_RDWR | O_DIRECT | O_EXCL | O_CLOEXEC));
	off_t bytes = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);

	*memory = (struct lasting_memory){ (uint64_t)MAX(bytes, 0) / SECTOR_BYTES * SECTOR_BYTES,
					   SECTOR_BYTES, transfer_sectors, .fd = MAX(fd, -1) };
	return fd < 0 ? fd : map_buffer(memory);
}

void lasting_memory_close(struct lasting_memory *memory)
{
	if (memory->mapping)
		munmap(memory->mapping, (size_t)memory->bytes);
	if (memory->buffer)
		munmap(memory->buffer, BUFFER_BYTES);
	file_close(&memory->fd);
}

/* As much of a range as the buffer takes, and the whole units around it. */
struct stretch {
	uint64_t start;
	size_t skipped, bytes, whole_bytes;
};

static struct stretch stretch_at(const struct lasting_memory *memory, uint64_t at, size_t left)
{
	size_t skipped = (size_t)at % memory->unit_bytes, bytes = MIN(left, BUFFER_BYTES - skipped);

	return (struct stretch){ at - skipped, skipped, bytes,
				 ROUND_UP(skipped + bytes, memory->unit_bytes) };
}

static int fetch(const struct lasting_memory *memory, uint64_t start, size_t offset, size_t bytes)
{
	int error = memory->transfer(memory, start + offset, memory->buffer + offset, bytes, false);

	if (error)
		memset(memory->buffer + offset, 0, bytes);
	return error;
}

int lasting_memory_read(const struct lasting_memory *memory, uint64_t at, void *to, size_t bytes)
{
	int first_error = 0;

	for (size_t done = 0; done < bytes;) {
		struct stretch next = stretch_at(memory, at + done, bytes - done);
		int error = fetch(memory, next.start, 0, next.whole_bytes);

		memcpy((uint8_t *)to + done, memory->buffer + next.skipped, next.bytes);
		first_error = first_error ? first_error : error;
		done += next.bytes;
	}
	return first_error;
}

/* The first and the last unit keep the bytes that lie outside the range. */
int lasting_memory_write(const struct lasting_memory *memory, uint64_t at, const void *from,
			 size_t bytes)
{
	int first_error = 0;

	for (size_t done = 0; done < bytes;) {
		struct stretch next = stretch_at(memory, at + done, bytes - done);
		size_t last = next.whole_bytes - memory->unit_bytes;
		int error;

		fetch(memory, next.start, 0, memory->unit_bytes);
		if (last)
			fetch(memory, next.start, last, memory->unit_bytes);
		memcpy(memory->buffer + next.skipped, (const uint8_t *)from + done, next.bytes);
		error = memory->transfer(memory, next.start, memory->buffer, next.whole_bytes,
					 true);
		first_error = first_error ? first_error : error;
		done += next.bytes;
	}
	return first_error;
}
