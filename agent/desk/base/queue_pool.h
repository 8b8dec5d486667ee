/* SPDX-License-Identifier: MIT */
/* Queues of bytes that share one spill buffer, so that any number of them needs one descriptor. */
#ifndef AUXTAP_AGENT_DESK_BASE_QUEUE_POOL_H
#define AUXTAP_AGENT_DESK_BASE_QUEUE_POOL_H

#include "agent/base/writer.h"
#include "agent/desk/base/spill_buffer.h"

/* A pool and a queue start as all zeros, except for the pool's spill.memory_bytes. */
struct queue_pool {
	struct spill_buffer spill;
	uint64_t queued_bytes;
};

struct byte_queue {
	uint64_t first, last; /* These are the offsets of its first and last chunks. */
	uint64_t bytes;
};

void queue_pool_put(struct queue_pool *pool, struct byte_queue *queue, struct span data);
/* Writes out the whole queue, and empties it. */
void queue_pool_drain(struct queue_pool *pool, struct byte_queue *queue, struct writer *out);

#endif
