/* SPDX-License-Identifier: MIT */
/*
 * The bytes of a ring file, and the capture that they hold. docs/internals/format.md has the
 * layout.
 *
 *   header | the description | the tasks' names (flight mode) | the ring
 *
 * What explains the frames comes first, so that a file that is cut short still reads.
 */
#ifndef AUXTAP_PROTO_FORMAT_RING_IMAGE_H
#define AUXTAP_PROTO_FORMAT_RING_IMAGE_H

#include "proto/format/frame_ring.h"
#include "proto/format/section.h"

#define RING_IMAGE_MAGIC     "\211AXRING" /* The version follows, as a digit. */
#define RING_IMAGE_VERSION   '2'
#define RING_IMAGE_MAX_BYTES (64 * GIB) /* Of the ring, and so of each other part. */

/* The flight window that was last given to the link. */
struct ring_image_window {
	struct capture_id id;
	uint64_t first_seq, start_ns, start_wall_ns;
	_Atomic uint64_t
		end; /* Its ring position. The rest counts only while the tail is before it. */
};

/* It is live in the mapping, so its numbers are the machine's own, which are little-endian. */
struct ring_image_header {
	char magic[sizeof(RING_IMAGE_MAGIC) - 1], version;
	uint64_t names_capacity, ring_bytes, description_bytes;
	struct ring_marks marks;
	_Atomic uint64_t names_bytes;
	struct ring_image_window window; /* Version 1 lacks it, and has the description last. */
};

/* The header of an aligned image, or NULL if it is no ring file. */
const struct ring_image_header *ring_image_header(struct span image);
/* Whether it holds the rest of a window, which a store may have the start of under its own id. */
bool ring_image_has_window(struct span image);

enum ring_image_part {
	RING_IMAGE_WHOLE,   /* All frames as one capture, for a reader. */
	RING_IMAGE_WINDOW,  /* The rest of that window, under its id. */
	RING_IMAGE_HISTORY, /* What follows it. That is all, if there is no window. */
};

struct byte_sink {
	int (*write)(void *context, struct span bytes);
	void *context;
};

/*
 * Writes a part of the image as an ordinary capture, or nothing if the part is an empty history
 * behind a window. Returns 0, the sink's first error, or -EBADMSG if the header or the identity is
 * damaged. Damaged frames are passed on, for a reader to report.
 */
int ring_image_unroll(struct span image, enum ring_image_part part, struct byte_sink sink);

#endif
