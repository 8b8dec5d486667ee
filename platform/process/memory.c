// SPDX-License-Identifier: MIT
#include "platform/process/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "platform/fs/file.h"

#define SMALLEST_BLOCK_BYTES 512
#define SETTLED_STACK_BYTES  (96 << 10)
#define LARGE_BYTES	     (4 * MIB)
#define POPULATE_WRITE	     23 /* MADV_POPULATE_WRITE, of Linux 5.14, which musl lacks. */

size_t memory_page_bytes(void)
{
	return (size_t)getpagesize();
}

void *memory_reserve(size_t bytes)
{
	bool large = bytes >= LARGE_BYTES;
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | (large ? 0 : MAP_POPULATE), -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	/* If a forked child shared these pages, each write to one would have to copy it. */
	madvise(memory, bytes, MADV_DONTFORK);
	if (large) {
		/* Faulting in small pages would take most of a recording's start-up time. */
		madvise(memory, bytes, MADV_HUGEPAGE);
		if (madvise(memory, bytes, POPULATE_WRITE))
			memset(memory, 0, bytes);
	}
	return memory;
}

/* A store to a hole on a full disk would be SIGBUS. UBIFS and ramfs have no fallocate. */
static int allocate(int fd, size_t bytes)
{
	int error = -posix_fallocate(fd, 0, (off_t)bytes);

	if (error != -EOPNOTSUPP)
		return error;
	for (error = 0; !error && bytes > SMALLEST_BLOCK_BYTES; bytes -= SMALLEST_BLOCK_BYTES)
		error = file_write_at(fd, "", 1, bytes - 1);
	return error;
}

int memory_map_file(int fd, size_t bytes, void **memory)
{
	int error = allocate(fd, bytes);

	if (error)
		return error;
	*memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (*memory == MAP_FAILED)
		return -errno;
	madvise(*memory, bytes, MADV_DONTFORK);
	return 0;
}

size_t memory_taken(size_t bytes)
{
	return ROUND_UP(bytes, memory_page_bytes());
}

void memory_release(void *memory, size_t bytes)
{
	if (memory)
		munmap(memory, bytes);
}

/* The program's writable segment holds its variables, after what RELRO has made read-only. */
static int touch_static_data(struct dl_phdr_info *program, size_t size, void *unused)
{
	uintptr_t from = 0, to = 0, page = memory_page_bytes();

	(void)size;
	(void)unused;
	for (size_t i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
		uintptr_t start = program->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_W) {
			from = start;
			to = start + segment->p_memsz;
		} else if (segment->p_type == PT_GNU_RELRO && start + segment->p_memsz > from) {
			from = start + segment->p_memsz;
		}
	}
	/* Atomic, because other threads may be running. */
	for (; from < to; from = (from / page + 1) * page)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
		 */
		__atomic_fetch_or((volatile uint8_t *)from, 0, __ATOMIC_RELAXED);
	return 1;
}

void memory_prefault(void)
{
	volatile uint8_t stack[SETTLED_STACK_BYTES];

	for (size_t at = sizeof(stack); at; at -= 1024)
		stack[at - 1] = 0;
	dl_iterate_phdr(touch_static_data, NULL);
}

static int protect_relro(struct dl_phdr_info *program, size_t size, void *unused)
{
	uintptr_t page = memory_page_bytes();

	(void)size;
	(void)unused;
	for (size_t i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
		uintptr_t start = program->dlpi_addr + segment->p_vaddr;
		uintptr_t from = start / page * page, to = (start + segment->p_memsz) / page * page;

		if (segment->p_type == PT_GNU_RELRO)
			/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
			mprotect((void *)from, to - from, PROT_READ);
	}
	return 1;
}

void memory_protect_relocated(void)
{
	dl_iterate_phdr(protect_relro, NULL);
}
