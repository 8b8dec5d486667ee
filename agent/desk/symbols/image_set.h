/* SPDX-License-Identifier: MIT */
/* Owns a capture's images and their functions. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_IMAGE_SET_H
#define AUXTAP_AGENT_DESK_SYMBOLS_IMAGE_SET_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/symbols/image.h"

struct image_set {
	struct keyed_rows images, functions;
	uint32_t function_count; /* With those that have no name. */
	bool out_of_memory;
};

/* Images that differ in any of these are different images. */
struct image_key {
	enum image_kind kind;
	const char *path;
	struct build_id id;
	uint64_t stamp;
};

void image_set_init(struct image_set *set, uint32_t most_images);
void image_set_free(struct image_set *set);

/* These find or add one, and return NULL if they cannot. */
struct image *image_set_get(struct image_set *set, const struct image_key *key);
const struct function *image_set_add_function(struct image_set *set, const struct image *image,
					      struct symbol *symbol, const char *name);
/* The function that was added for a symbol, or NULL. */
const struct function *image_set_function(const struct image_set *set, const struct symbol *symbol);

#endif
