// SPDX-License-Identifier: MIT
#include "proto/format/frame_ring.h"

#include <errno.h>

void frame_ring_init(struct frame_ring *ring, void *storage, size_t capacity)
{
	ring->storage = storage;
	ring->capacity = capacity;
	ring->marks = NULL;
	atomic_init(&ring->head, 0);
	atomic_init(&ring->tail, 0);
}

void frame_ring_view(struct frame_ring *view, const struct frame_ring *ring, uint64_t position)
{
	frame_ring_init(view, ring->storage, ring->capacity);
	view->head = frame_ring_head(ring);
	view->tail = position;
}

uint64_t frame_ring_head(const struct frame_ring *ring)
{
	return atomic_load_explicit(&ring->head, memory_order_acquire);
}

uint64_t frame_ring_tail(const struct frame_ring *ring)
{
	return atomic_load_explicit(&ring->tail, memory_order_acquire);
}

size_t frame_ring_room(const struct frame_ring *ring)
{
	return ring->capacity - (size_t)(frame_ring_head(ring) - frame_ring_tail(ring));
}

int frame_ring_push(struct frame_ring *ring, struct span frame)
{
	uint64_t head = frame_ring_head(ring);
	size_t at = (size_t)(head % ring->capacity);
	size_t first = MIN(frame.bytes, ring->capacity - at);

	if (frame.bytes > frame_ring_room(ring))
		return -ENOBUFS;
	memcpy(ring->storage + at, frame.data, first);
	memcpy(ring->storage, frame.data + first, frame.bytes - first);
	if (ring->marks)
		ring->marks->head = head + frame.bytes;
	atomic_store_explicit(&ring->head, head + frame.bytes, memory_order_release);
	return 0;
}

struct span frame_ring_peek(const struct frame_ring *ring, uint64_t position, uint64_t end)
{
	size_t at = (size_t)(position % ring->capacity);

	return (struct span){ ring->storage + at,
			      (size_t)MIN(end - position, ring->capacity - at) };
}

void frame_ring_copy(const struct frame_ring *ring, uint64_t position, uint8_t *to, size_t bytes)
{
	struct span first = frame_ring_peek(ring, position, position + bytes);

	memcpy(to, first.data, first.bytes);
	memcpy(to + first.bytes, ring->storage, bytes - first.bytes);
}

int frame_ring_header(const struct frame_ring *ring, uint64_t position, struct frame_header *header)
{
	uint8_t encoded[FRAME_HEADER_BYTES];

	if (position >= frame_ring_head(ring))
		return -EAGAIN;
	frame_ring_copy(ring, position, encoded, sizeof(encoded));
	return frame_header_decode(header, encoded);
}

void frame_ring_release(struct frame_ring *ring, uint64_t position)
{
	if (ring->marks)
		ring->marks->tail = position;
	atomic_store_explicit(&ring->tail, position, memory_order_release);
}
