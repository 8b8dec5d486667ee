/* SPDX-License-Identifier: MIT */
/*
 * The arithmetic of the kernel's data ring and AUX area.
 *
 * A 32-bit kernel's positions wrap at 2^32, and a 32-bit reader cannot trust the high half of a
 * 64-bit kernel's. So only the low half is read, and widened against the reader's own total.
 */
#ifndef AUXTAP_PROTO_PERF_KERNEL_RING_H
#define AUXTAP_PROTO_PERF_KERNEL_RING_H

#include "proto/base/bytes.h"

/* Keeps every position that matters within 2^31 of the tail. */
#define KERNEL_RING_MAX_BYTES GIB

struct kernel_ring {
	const uint8_t *storage;
	size_t bytes; /* A power of two. */
	uint64_t tail;
};

static inline uint64_t kernel_ring_widen(const struct kernel_ring *ring, uint32_t position)
{
	return ring->tail + (uint64_t)(int64_t)(int32_t)(position - (uint32_t)ring->tail);
}

/* The bytes from position up to end, or as many of them as are contiguous. */
static inline struct span kernel_ring_peek(const struct kernel_ring *ring, uint64_t position,
					   uint64_t end)
{
	size_t at = (size_t)position & (ring->bytes - 1);

	return (struct span){ ring->storage + at, (size_t)MIN(end - position, ring->bytes - at) };
}

/* Copies from the tail on, across the end of the storage. bytes is at most the ring's size. */
static inline void kernel_ring_copy(const struct kernel_ring *ring, uint8_t *out, size_t bytes)
{
	struct span first = kernel_ring_peek(ring, ring->tail, ring->tail + bytes);

	memcpy(out, first.data, first.bytes);
	memcpy(out + first.bytes, ring->storage, bytes - first.bytes);
}

#endif
