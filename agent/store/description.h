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
	/* This is larger than bytes while parts of the section are still missing. */
	size_t expected_bytes;
};

/* Start from all zeros. The first error is kept, so a builder need check only once, at the end. */
struct description {
	struct section *sections;
	size_t count;
	size_t total_bytes;
	int error; /* -ENOMEM, or -EFBIG past the limits above. */
};

/* Adds bytes to the end of a section. The first call creates the section. */
void description_append(struct description *description, uint32_t kind, uint32_t key,
			struct span bytes);

/* Appends what put() writes. put() is called twice: first to measure, and then to write. */
void description_pack(struct description *description, uint32_t kind, uint32_t key,
		      void (*put)(struct packer *packer, const void *context), const void *context);

void description_add_event(struct description *description, const struct event_entry *entry);

/* Returns a section. Its data is NULL if the section is absent or incomplete. */
struct span description_find(const struct description *description, uint32_t kind, uint32_t key);

/*
 * Adds the part of a section that a FRAME_DESCRIPTION carries. It ignores a part that is already
 * there or that follows a missing one, so a second copy of the description can fill the holes in a
 * damaged one. Returns 0, -EBADMSG or the description's error.
 */
int description_absorb(struct description *description, const struct frame *frame);

/*
 * Encodes the frames that open a file or a connection: the identity, and then every section.
 * scratch is the codec's working memory, sized for frame_raw_bytes. The caller frees the result,
 * which is NULL if memory runs out.
 */
uint8_t *description_encode(const struct description *description, const struct identity *identity,
			    uint32_t run, void *scratch, size_t frame_raw_bytes, size_t *bytes);

/* Changes the id, the first number and the start in those frames, in place. */
void description_rewrite_identity(uint8_t *frames, const struct identity *identity);

/* Readies it to absorb another capture's frames, and keeps its memory for them. */
void description_empty(struct description *description);
void description_free(struct description *description);

#endif
