/* SPDX-License-Identifier: MIT */
/*
 * The oldest of some sealed files, in fixed memory. When it has had to leave some out, a survey of
 * the store finds them again. Any thread may put.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_FILE_QUEUE_H
#define AUXTAP_AGENT_DESK_COLLECTOR_FILE_QUEUE_H

#include "agent/desk/collector/accounts.h"

#define FILE_QUEUE_PLACES 4096
#define NO_HORIZON	  UINT64_MAX

struct sealed_file {
	struct account *account;
	uint64_t bytes, modified_ns;
	uint64_t turn_ns; /* The order of a queue, on the wall clock. */
	unsigned int failures;
	char path[];
};

/* Start with the lock, and file_queue_clear(). */
struct file_queue {
	struct lock lock;
	uint64_t horizon_ns; /* It holds every file whose turn is before this. */
	size_t count;
	struct sealed_file *files[FILE_QUEUE_PLACES]; /* The oldest is last. */
};

/* NULL if memory runs out. */
struct sealed_file *sealed_file_new(struct account *account, const char *path, uint64_t bytes,
				    uint64_t modified_ns);

/* Takes the file over, which may be NULL. It keeps none twice. */
void file_queue_put(struct file_queue *queue, struct sealed_file *file);
/* The oldest, for the caller to free, if its turn is no later than this. Otherwise NULL. */
struct sealed_file *file_queue_take(struct file_queue *queue, uint64_t until_ns);
bool file_queue_is_empty(struct file_queue *queue);
/* Whether it has run out, though it left out some whose turn is no later than this. */
bool file_queue_is_starved(struct file_queue *queue, uint64_t until_ns);
void file_queue_clear(struct file_queue *queue);

#endif
