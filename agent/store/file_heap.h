/* SPDX-License-Identifier: MIT */
/* A heap of a capture's files, ordered by the number of each one's next frame, lowest first. */
#ifndef AUXTAP_AGENT_STORE_FILE_HEAP_H
#define AUXTAP_AGENT_STORE_FILE_HEAP_H

#include "agent/store/catalog.h"

struct file_heap {
	struct file_heap_entry {
		uint64_t seq;
		struct capture_file *file;
	} * entries;
	size_t count;
};

/* Returns false if memory runs out. */
bool file_heap_init(struct file_heap *heap, size_t capacity);
void file_heap_free(struct file_heap *heap);

void file_heap_push(struct file_heap *heap, struct capture_file *file);
struct capture_file *file_heap_top(const struct file_heap *heap); /* NULL if it is empty. */
void file_heap_pop(struct file_heap *heap);

#endif
