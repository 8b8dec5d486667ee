// SPDX-License-Identifier: MIT
#include "agent/analyze/shelf.h"

#define COPY_BYTES ((size_t)64 << 10)

/* Precedes each chunk's bytes in the spool. */
struct chunk {
	uint64_t next, bytes;
};

void shelf_put(struct shelf *shelf, struct shelf_queue *queue, struct span data)
{
	struct chunk chunk = { .bytes = data.bytes };
	uint64_t at = shelf->spool.bytes;

	if (!data.bytes)
		return;
	if (queue->bytes)
		spool_write_at(&shelf->spool, queue->last + offsetof(struct chunk, next), &at,
			       sizeof(at));
	else
		queue->first = at;
	queue->last = at;
	queue->bytes += data.bytes;
	shelf->queued_bytes += data.bytes;
	spool_append(&shelf->spool, &chunk, sizeof(chunk));
	spool_append(&shelf->spool, data.data, data.bytes);
}

static void copy_out(struct spool *spool, uint64_t from, uint64_t end, struct writer *out)
{
	uint8_t buffer[COPY_BYTES];

	for (; from < end; from += sizeof(buffer)) {
		size_t bytes = (size_t)MIN(end - from, sizeof(buffer));

		spool_read_at(spool, from, buffer, bytes);
		if (!spool->failed)
			write_bytes(out, buffer, bytes);
	}
}

void shelf_drain(struct shelf *shelf, struct shelf_queue *queue, struct writer *out)
{
	struct chunk chunk = { .next = queue->first };

	for (uint64_t left = queue->bytes; left && !shelf->spool.failed && !out->error;) {
		uint64_t data = chunk.next + sizeof(chunk);

		spool_read_at(&shelf->spool, chunk.next, &chunk, sizeof(chunk));
		copy_out(&shelf->spool, data, data + chunk.bytes, out);
		left -= chunk.bytes;
	}
	shelf->queued_bytes -= queue->bytes;
	queue->bytes = 0;
	if (!shelf->queued_bytes)
		shelf->spool.bytes = 0;
}
