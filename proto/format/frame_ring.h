/* SPDX-License-Identifier: MIT */
/*
 * A queue of whole frames between one producer and one consumer, with no lock.
 *
 * Positions count bytes from the start and never wrap. Frames lie end to end and may straddle the
 * end of the storage, so no space is wasted and a sink can write many of them at once. The
 * consumer reads anywhere between tail and head, and releases space only when it is done for good.
 */
#ifndef AUXTAP_PROTO_FORMAT_FRAME_RING_H
#define AUXTAP_PROTO_FORMAT_FRAME_RING_H

#include <stdatomic.h>

#include "proto/format/frame.h"

/* A copy of head and tail for a ring file. Only whole frames lie between them at any instant. */
struct ring_marks {
	_Atomic uint64_t head, tail;
};

struct frame_ring {
	uint8_t *storage;
	size_t capacity;
	_Atomic uint64_t head;	  /* Moved by the producer alone. */
	_Atomic uint64_t tail;	  /* Moved by the consumer alone. */
	struct ring_marks *marks; /* NULL for none. */
};

/* Borrows storage, which must outlive the ring. */
void frame_ring_init(struct frame_ring *ring, void *storage, size_t capacity);

/*
 * Makes view a ring that shares the frames that ring holds from position on. Frames that are pushed
 * later do not appear in it.
 */
void frame_ring_view(struct frame_ring *view, const struct frame_ring *ring, uint64_t position);

uint64_t frame_ring_head(const struct frame_ring *ring);
uint64_t frame_ring_tail(const struct frame_ring *ring);
size_t frame_ring_room(const struct frame_ring *ring);

/* Producer: copies in the whole of one encoded frame. Returns 0, or -ENOBUFS and stores nothing. */
int frame_ring_push(struct frame_ring *ring, struct span frame);

/* Consumer: lends the bytes from position up to end, or as many of them as are contiguous. */
struct span frame_ring_peek(const struct frame_ring *ring, uint64_t position, uint64_t end);
/* Consumer: copies bytes that may straddle the end of the storage. */
void frame_ring_copy(const struct frame_ring *ring, uint64_t position, uint8_t *to, size_t bytes);

/*
 * Consumer: reads the header of the frame that starts at position.
 * Returns 0, -EAGAIN at the head, or an error of frame_header_decode().
 */
int frame_ring_header(const struct frame_ring *ring, uint64_t position,
		      struct frame_header *header);

/* Consumer: gives back everything before position. */
void frame_ring_release(struct frame_ring *ring, uint64_t position);

#endif
