// SPDX-License-Identifier: MIT
#include "agent/desk/base/queue_pool.h"

#define COPY_BYTES ((size_t)64 << 10)

/* Precedes each chunk's bytes in the spill. */
struct chunk {
	uint64_t next, bytes;
};

void queue_pool_put(struct queue_pool *pool, struct byte_queue *queue, struct span data)
{
	struct chunk chunk = { .bytes = data.bytes };
	uint64_t at = pool->spill.bytes;

	if (!data.bytes)
		return;
	if (queue->bytes)
		spill_write_at(&pool->spill, queue->last + offsetof(struct chunk, next), &at,
			       sizeof(at));
	else
		queue->first = at;
	queue->last = at;
	queue->bytes += data.bytes;
	pool->queued_bytes += data.bytes;
	spill_append(&pool->spill, &chunk, sizeof(chunk));
	spill_append(&pool->spill, data.data, data.bytes);
}

static void copy_out(struct spill_buffer *spill, uint64_t from, uint64_t end, struct writer *out)
{
	uint8_t buffer[COPY_BYTES];

	for (; from < end; from += sizeof(buffer)) {
		size_t bytes = (size_t)MIN(end - from, sizeof(buffer));

		spill_read_at(spill, from, buffer, bytes);
		if (!spill->failed)
			write_bytes(out, buffer, bytes);
	}
}

void queue_pool_drain(struct queue_pool *pool, struct byte_queue *queue, struct writer *out)
{
	struct chunk chunk = { .next = queue->first };

	for (uint64_t left = queue->bytes; left && !pool->spill.failed && !out->error;) {
		uint64_t data = chunk.next + sizeof(chunk);

		spill_read_at(&pool->spill, chunk.next, &chunk, sizeof(chunk));
		copy_out(&pool->spill, data, data + chunk.bytes, out);
		left -= chunk.bytes;
	}
	pool->queued_bytes -= queue->bytes;
	queue->bytes = 0;
	if (!pool->queued_bytes)
		pool->spill.bytes = 0;
}
