// SPDX-License-Identifier: MIT
#include "agent/store/file_heap.h"

#include <stdlib.h>

bool file_heap_init(struct file_heap *heap, size_t capacity)
{
	*heap = (struct file_heap){ .entries = calloc(capacity, sizeof(*heap->entries)) };
	return heap->entries;
}

void file_heap_free(struct file_heap *heap)
{
	free(heap->entries);
}

void file_heap_push(struct file_heap *heap, struct capture_file *file)
{
	struct file_heap_entry entry = { file->scan.header.seq, file };
	size_t at = heap->count++;

	for (; at && entry.seq < heap->entries[(at - 1) / 2].seq; at = (at - 1) / 2)
		heap->entries[at] = heap->entries[(at - 1) / 2];
	heap->entries[at] = entry;
}

struct capture_file *file_heap_top(const struct file_heap *heap)
{
	return heap->count ? heap->entries[0].file : NULL;
}

void file_heap_pop(struct file_heap *heap)
{
	struct file_heap_entry *entries = heap->entries, last = entries[--heap->count];
	size_t at = 0;

	for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
		child += child + 1 < heap->count && entries[child + 1].seq < entries[child].seq;
		if (last.seq <= entries[child].seq)
			break;
		entries[at] = entries[child];
	}
	entries[at] = last;
}
