// SPDX-License-Identifier: MIT
/*
 * Readers allocate tens of MiB, of which a small input touches a few pages. ASan marks all of a
 * block when it is allocated and again when it is freed, and that would take most of the time. So
 * fuzz.mk sends malloc(), calloc() and free() here, and a large block is a mapping of its own, with
 * only a page on either side marked.
 */
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "tests/fuzz/harness.h"

#define PAGE_BYTES ((size_t)4096)

void *real_malloc(size_t bytes) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t bytes) __asm__("__real_calloc");
void real_free(void *block) __asm__("__real_free");
void *our_malloc(size_t bytes) __asm__("__wrap_malloc");
void *our_calloc(size_t count, size_t bytes) __asm__("__wrap_calloc");
void our_free(void *block) __asm__("__wrap_free");

/* A block of this size or more goes to ASan, so that the limit in run.py sees it. */
#define LIMIT_BYTES (64 * MIB)

/*
 * The mapping starts with a pointer to the block's size. That is on the heap, where the search for
 * leaks finds it if the block is never freed.
 */
static void *map_block(size_t bytes)
{
	size_t **mapping = mmap(NULL, bytes + 2 * PAGE_BYTES, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint8_t *block = (uint8_t *)mapping + PAGE_BYTES;

	assert(mapping != MAP_FAILED);
	*mapping = real_malloc(sizeof(bytes));
	**mapping = bytes;
	ASAN_POISON_MEMORY_REGION(mapping, PAGE_BYTES);
	ASAN_POISON_MEMORY_REGION(block + bytes, PAGE_BYTES);
	return block;
}

static void unmap_block(uint8_t *block)
{
	size_t **mapping = (void *)(block - PAGE_BYTES), bytes;

	ASAN_UNPOISON_MEMORY_REGION(mapping, PAGE_BYTES);
	bytes = **mapping;
	ASAN_UNPOISON_MEMORY_REGION(block + bytes, PAGE_BYTES);
	real_free(*mapping);
	munmap(mapping, bytes + 2 * PAGE_BYTES);
}

/* input.c keeps its smaller buffer for the next file, and a mapping that is kept looks leaked. */
void *our_malloc(size_t bytes)
{
	return bytes >= MIB && bytes < LIMIT_BYTES ? map_block(bytes) : real_malloc(bytes);
}

void *our_calloc(size_t count, size_t bytes)
{
	size_t total;

	if (__builtin_mul_overflow(count, bytes, &total) || total < 128 * KIB ||
	    total >= LIMIT_BYTES)
		return real_calloc(count, bytes);
	return map_block(total);
}

void our_free(void *block)
{
	if (block && (uintptr_t)block % PAGE_BYTES == 0 && !__sanitizer_get_ownership(block))
		unmap_block(block);
	else
		real_free(block);
}
