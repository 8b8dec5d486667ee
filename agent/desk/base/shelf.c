// SPDX-License-Identifier: MIT
#include "agent/desk/base/shelf.h"

#define COPY_BYTES ((size_t)64 << 10)

/* Precedes each chunk's bytes in the stash. */
struct chunk {
	uint64_t next, bytes;
};

void shelf_put(struct shelf *shelf, struct shelf_queue *queue, struct span data)
{
	struct chunk chunk = { .bytes = data.bytes };
	uint64_t at = shelf->stash.bytes;

	if (!data.bytes)
		return;
	if (queue->bytes)
		stash_write_at(&shelf->stash, queue->last + offsetof(struct chunk, next), &at,
			       sizeof(at));
	else
		queue->first = at;
	queue->last = at;
	queue->bytes += data.bytes;
	shelf->queued_bytes += data.bytes;
	stash_append(&shelf->stash, &chunk, sizeof(chunk));
	stash_append(&shelf->stash, data.data, data.bytes);
}

static void copy_out(struct stash *stash, uint64_t from, uint64_t end, struct writer *out)
{
	uint8_t buffer[COPY_BYTES];

	for (; from < end; from += sizeof(buffer)) {
		size_t bytes = (size_t)MIN(end - from, sizeof(buffer));

		stash_read_at(stash, from, buffer, bytes);
		if (!stash->failed)
			write_bytes(out, buffer, bytes);
	}
}

void shelf_drain(struct shelf *shelf, struct shelf_queue *queue, struct writer *out)
{
	struct chunk chunk = { .next = queue->first };

	for (uint64_t left = queue->bytes; left && !shelf->stash.failed && !out->error;) {
		uint64_t data = chunk.next + sizeof(chunk);

		stash_read_at(&shelf->stash, chunk.next, &chunk, sizeof(chunk));
		copy_out(&shelf->stash, data, data + chunk.bytes, out);
		left -= chunk.bytes;
	}
	shelf->queued_bytes -= queue->bytes;
	queue->bytes = 0;
	if (!shelf->queued_bytes)
		shelf->stash.bytes = 0;
}
