/* SPDX-License-Identifier: MIT */
/* A capture's description in memory: built by a source, or gathered from frames by a reader. */
#ifndef AUXTAP_AGENT_STORE_DESCRIPTION_H
#define AUXTAP_AGENT_STORE_DESCRIPTION_H

#include "proto/format/frame.h"
#include "proto/format/section.h"

#define DESCRIPTION_MAX_BYTES	 ((size_t)48 << 20)
#define DESCRIPTION_MAX_SECTIONS 1024

struct section {
	uint32_t kind, key;
	uint8_t *data;
	size_t bytes, capacity;
	size_t expected_bytes; /* Above bytes while parts of it have yet to arrive. */
};

/* Start from all zeros. The first error sticks, so a builder checks once, at its end. */
struct description {
	struct section *sections;
	size_t count;
	size_t total_bytes;
	int error; /* -ENOMEM, or -EFBIG past the limits above. */
};

/* Adds bytes to the end of a section, which starts to exist with the first call. */
void description_append(struct description *description, uint32_t kind, uint32_t key,
			struct span bytes);

/* Appends what put() writes. It is called twice: to measure, and to write. */
void description_pack(struct description *description, uint32_t kind, uint32_t key,
		      void (*put)(struct packer *packer, const void *context), const void *context);

void description_add_event(struct description *description, const struct event_entry *entry);

/* A whole section. Its data is NULL if it is absent, or if damage took a part of it. */
struct span description_find(const struct description *description, uint32_t kind, uint32_t key);

/*
 * Takes in a FRAME_DESCRIPTION, and ignores a part that it has or that follows a missing one.
 * Another copy of the description thus fills the holes of a damaged one.
 * Returns 0, -EBADMSG or the description's error.
 */
int description_absorb(struct description *description, const struct frame *frame);

/*
 * The frames that open a file or a connection: the identity, then every section. The caller
 * frees them. scratch serves the codec for frames of frame_raw_bytes. NULL if memory runs out.
 */
uint8_t *description_encode(const struct description *description, const struct identity *identity,
			    uint32_t run, void *scratch, size_t frame_raw_bytes, size_t *bytes);

/* Changes the id, the first number and the start in those frames, in place. */
void description_rewrite_identity(uint8_t *frames, const struct identity *identity);

void description_free(struct description *description);

#endif
