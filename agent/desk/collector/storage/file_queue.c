// SPDX-License-Identifier: MIT
#include "agent/desk/collector/storage/file_queue.h"

#include <stdlib.h>

struct sealed_file *sealed_file_new(struct account *account, const char *path, uint64_t bytes,
				    uint64_t modified_ns)
{
	struct sealed_file *file = malloc(sizeof(*file) + strlen(path) + 1);

	if (!file)
		return NULL;
	*file = (struct sealed_file){ account, bytes, modified_ns, modified_ns, 0 };
	memcpy(file->path, path, strlen(path) + 1);
	return file;
}

/* The path breaks a tie, so that one capture's files keep their order. */
static int compare(const struct sealed_file *a, const struct sealed_file *b)
{
	if (a->due_ns != b->due_ns)
		return a->due_ns < b->due_ns ? -1 : 1;
	return strcmp(a->path, b->path);
}

/* Returns the file that was left out, which is this one or the newest, or else NULL. */
static struct sealed_file *insert(struct file_queue *queue, struct sealed_file *file)
{
	struct sealed_file **files = queue->files, *newest;
	size_t place = 0;

	if (file->due_ns > queue->complete_until_ns)
		return file;
	for (size_t high = queue->count; place < high;) {
		size_t middle = (place + high) / 2;
		int order = compare(files[middle], file);

		if (!order)
			return file;
		if (order > 0)
			place = middle + 1;
		else
			high = middle;
	}
	if (queue->count < FILE_QUEUE_CAPACITY) {
		memmove(files + place + 1, files + place,
			(queue->count++ - place) * sizeof(struct sealed_file *));
		files[place] = file;
		return NULL;
	}
	newest = place ? files[0] : file;
	queue->complete_until_ns = newest->due_ns;
	if (place) {
		memmove(files, files + 1, (place - 1) * sizeof(struct sealed_file *));
		files[place - 1] = file;
	}
	return newest;
}

void file_queue_put(struct file_queue *queue, struct sealed_file *file)
{
	lock_take(&queue->lock);
	if (file)
		free(insert(queue, file));
	else
		queue->complete_until_ns = 0;
	lock_give(&queue->lock);
}

struct sealed_file *file_queue_take(struct file_queue *queue, uint64_t until_ns)
{
	struct sealed_file *file = NULL;

	lock_take(&queue->lock);
	if (queue->count && queue->files[queue->count - 1]->due_ns <= until_ns)
		file = queue->files[--queue->count];
	lock_give(&queue->lock);
	return file;
}

bool file_queue_is_empty(struct file_queue *queue)
{
	bool empty;

	lock_take(&queue->lock);
	empty = !queue->count;
	lock_give(&queue->lock);
	return empty;
}

bool file_queue_needs_refill(struct file_queue *queue, uint64_t until_ns)
{
	bool needs_refill;

	lock_take(&queue->lock);
	needs_refill = !queue->count && queue->complete_until_ns != NONE_LEFT_OUT &&
		       queue->complete_until_ns <= until_ns;
	lock_give(&queue->lock);
	return needs_refill;
}

void file_queue_clear(struct file_queue *queue)
{
	lock_take(&queue->lock);
	while (queue->count)
		free(queue->files[--queue->count]);
	queue->complete_until_ns = NONE_LEFT_OUT;
	lock_give(&queue->lock);
}
