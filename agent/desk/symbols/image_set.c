// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/image_set.h"

#include <stdio.h>
#include <stdlib.h>

#include "platform/fs/file.h"

struct owned {
	uint64_t key;
	void *thing;
};

void image_set_init(struct image_set *set, uint32_t most_images)
{
	*set = (struct image_set){ .images = KEYED_ROWS(struct owned, most_images),
				   .functions = KEYED_ROWS(struct owned, INT32_MAX) };
}

void image_set_free(struct image_set *set)
{
	struct owned *images = set->images.rows, *functions = set->functions.rows;

	for (size_t i = 0; i < set->images.count; i++) {
		struct image *image = images[i].thing;

		symbol_table_free(&image->table);
		if (image->kind != IMAGE_VDSO && image->code.data != image->debug.data)
			path_unmap(&image->code);
		path_unmap(&image->debug);
		free(image->loaded);
		free(image);
	}
	for (size_t i = 0; i < set->functions.count; i++)
		free(functions[i].thing);
	keyed_rows_free(&set->images);
	keyed_rows_free(&set->functions);
}

/* Returns zeroed memory that has a new row. */
static void *add_owned(struct image_set *set, struct keyed_rows *rows, uint64_t key, size_t bytes)
{
	void *thing = calloc(1, bytes);
	struct owned *row = thing ? keyed_rows_get(rows, key) : NULL;

	set->out_of_memory |= !thing || rows->out_of_memory;
	if (row)
		return row->thing = thing;
	free(thing);
	return NULL;
}

static struct image *add_image(struct image_set *set, uint64_t hash, const struct image_key *key)
{
	size_t size = strlen(key->path) + 1, label_size = size + strlen("[]");
	struct image *image =
		add_owned(set, &set->images, hash, sizeof(*image) + size + label_size);
	const char *name;

	if (!image)
		return NULL;
	memcpy(image->texts, key->path, size);
	name = path_name(image->texts);
	snprintf(image->texts + size, label_size, name[0] == '[' ? "%s" : "[%s]",
		 path_name(key->path));
	image->binary = (struct binary){ image->texts, name, key->id, key->kind >= IMAGE_KERNEL,
					 set->images.count - 1 };
	image->unnamed = (struct function){ NULL, &image->binary, set->function_count++ };
	image->label = image->texts + size;
	image->kind = key->kind;
	image->recorded_id = key->id;
	image->stamp = key->stamp;
	return image;
}

struct image *image_set_get(struct image_set *set, const struct image_key *key)
{
	uint64_t hash = key_of_text(key->path) + load_le64(key->id.bytes) + (key->stamp << 8);
	const struct owned *row;

	for (; (row = keyed_rows_find(&set->images, hash)); hash++) {
		struct image *image = row->thing;

		if (image->kind == key->kind && image->stamp == key->stamp &&
		    !memcmp(&image->recorded_id, &key->id, sizeof(key->id)) &&
		    !strcmp(image->binary.path, key->path))
			return image;
	}
	return add_image(set, hash, key);
}

const struct function *image_set_add_function(struct image_set *set, const struct image *image,
					      struct symbol *symbol, const char *name)
{
	/* A JIT compiles one function many times, so there the name tells functions apart. */
	bool goes_by_name = image->kind == IMAGE_JIT;
	uint64_t key = goes_by_name ? key_of_text(name) + (uintptr_t)image : (uintptr_t)symbol;
	size_t size = strlen(name) + 1;
	struct function *function;
	const struct owned *row;

	for (; (row = keyed_rows_find(&set->functions, key)); key++) {
		function = row->thing;
		if (goes_by_name && function->binary == &image->binary &&
		    !strcmp(function->name, name)) {
			symbol->function =
				(uint32_t)(row - (struct owned *)set->functions.rows) + 1;
			return function;
		}
	}
	function = add_owned(set, &set->functions, key, sizeof(*function) + size);
	if (!function)
		return NULL;
	*function = (struct function){ memcpy(function + 1, name, size), &image->binary,
				       set->function_count++ };
	symbol->function = set->functions.count;
	return function;
}

const struct function *image_set_function(const struct image_set *set, const struct symbol *symbol)
{
	const struct owned *functions = set->functions.rows;

	return symbol->function ? functions[symbol->function - 1].thing : NULL;
}

const char *function_label(const struct function *function)
{
	return function->name ? function->name : image_of_binary(function->binary)->label;
}

const char *binary_lack(const struct binary *binary)
{
	static const char *const reasons[] = {
		[IMAGE_STRIPPED] = "stripped, and its debug file was not found",
		[IMAGE_MISSING] = "not found",
		[IMAGE_DIFFERS] = "the file here is another build",
		[IMAGE_UNPROVEN] = "the file here may not be the one that ran",
		[IMAGE_DEBUG_ONLY] = "only its debug file was found",
	};

	return reasons[image_of_binary(binary)->state];
}
