/* SPDX-License-Identifier: MIT */
/*
 * A queue of sealed files, oldest first, in fixed memory. When it is full it leaves the newest out,
 * and a later scan of the store finds them again. Any thread may add to it.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_FILE_QUEUE_H
#define AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_FILE_QUEUE_H

#include "agent/desk/collector/base/accounts.h"

#define FILE_QUEUE_CAPACITY 4096
#define NONE_LEFT_OUT	    UINT64_MAX

struct sealed_file {
	struct account *account;
	uint64_t bytes, modified_ns;
	uint64_t due_ns; /* Queues are sorted by this wall-clock time. */
	unsigned int failures;
	char path[];
};

/* Initialise the lock, and then call file_queue_clear(). */
struct file_queue {
	struct lock lock;
	uint64_t complete_until_ns; /* No file that is due before this was left out. */
	size_t count;
	struct sealed_file *files[FILE_QUEUE_CAPACITY]; /* The oldest is last. */
};

/* NULL if memory runs out. */
struct sealed_file *sealed_file_new(struct account *account, const char *path, uint64_t bytes,
				    uint64_t modified_ns);

/* Takes ownership of the file, and drops a duplicate. NULL counts as a file left out. */
void file_queue_put(struct file_queue *queue, struct sealed_file *file);
/* Returns the oldest file, for the caller to free, or NULL if none is due by until_ns. */
struct sealed_file *file_queue_take(struct file_queue *queue, uint64_t until_ns);
bool file_queue_is_empty(struct file_queue *queue);
/* Whether it is empty, but has left out files that are due by until_ns. */
bool file_queue_needs_refill(struct file_queue *queue, uint64_t until_ns);
void file_queue_clear(struct file_queue *queue);

#endif
