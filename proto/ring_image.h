/* SPDX-License-Identifier: MIT */
/*
 * The bytes of a ring file, and the capture that they hold. docs/format.md has the layout.
 *
 *   header | the tasks' names (flight mode) | the ring | the description
 */
#ifndef AUXTAP_PROTO_RING_IMAGE_H
#define AUXTAP_PROTO_RING_IMAGE_H

#include "proto/frame_ring.h"

#define RING_IMAGE_MAGIC "\211AXRING1"

/* It is live in the mapping, so its numbers are the machine's own, which are little-endian. */
struct ring_image_header {
	char magic[sizeof(RING_IMAGE_MAGIC) - 1];
	uint64_t names_capacity, ring_bytes, description_bytes;
	struct ring_marks marks;
	_Atomic uint64_t names_bytes;
};

/* The header of an aligned image, or NULL if it is no ring file. */
const struct ring_image_header *ring_image_header(struct span image);

struct byte_sink {
	int (*write)(void *context, struct span bytes);
	void *context;
};

/*
 * Writes the image as an ordinary capture. Returns 0, the sink's first error, or -EBADMSG if the
 * header or the identity is damaged. Damaged frames are passed on, for a reader to report.
 */
int ring_image_unroll(struct span image, struct byte_sink sink);

#endif
