// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/naming.h"

#include <stdio.h>

#include "agent/desk/symbols/elf_symbols.h"
#include "agent/desk/symbols/symbol_lists.h"
#include "agent/desk/symbols/symbols.h"
#include "proto/base/text.h"

#define STUB_SUFFIX "@plt"

bool naming_open(struct naming *naming, const struct capture *capture, const char *symfs)
{
	const struct image_key unknown = { .path = UNKNOWN_NAME };
	const struct image_key kernel = { .kind = IMAGE_KERNEL, .path = KERNEL_IMAGE };

	naming->search = (struct image_search){ .capture = capture, .symfs = symfs };
	address_spaces_init(&naming->spaces);
	image_set_init(&naming->images, MOST_BINARIES);
	naming->unknown = image_set_get(&naming->images, &unknown);
	naming->kernel = image_set_get(&naming->images, &kernel);
	return naming->unknown && naming->kernel;
}

void naming_close(struct naming *naming)
{
	demangler_close(&naming->demangler);
	address_spaces_free(&naming->spaces);
	image_set_free(&naming->images);
	keyed_rows_free(&naming->listed_ids);
}

static void read_once(struct naming *naming, struct image *image)
{
	if (image->state != IMAGE_UNREAD)
		return;
	image_read(image, &naming->search);
	naming->images.out_of_memory |= image->table.out_of_memory;
}

static const struct function *function_of(struct naming *naming, const struct image *image,
					  struct symbol *symbol)
{
	const struct function *function = image_set_function(&naming->images, symbol);
	char name[SYMBOL_NAME_SIZE + sizeof(STUB_SUFFIX)];

	if (function)
		return function;
	snprintf(name, SYMBOL_NAME_SIZE, "%.*s", symbol->name_bytes, symbol->name);
	demangle(&naming->demangler, name);
	if (symbol->is_stub)
		memcpy(name + strlen(name), STUB_SUFFIX, sizeof(STUB_SUFFIX));
	return image_set_add_function(&naming->images, image, symbol, name);
}

/* Names a place if there is a symbol for it. */
static struct code_place named(struct naming *naming, struct code_place place,
			       struct symbol *symbol, uint64_t table_address)
{
	const struct image *image = image_of_binary(place.function->binary);
	const struct function *function = symbol ? function_of(naming, image, symbol) : NULL;

	if (!function)
		return place;
	return (struct code_place){ place.address, function, table_address - symbol->start };
}

struct code_place name_in_process(struct naming *naming, const struct process *process,
				  uint64_t address)
{
	const struct code_map *map = process_map_at(process, address);
	struct image *image = map ? map->image : naming->unknown;
	uint64_t offset = map ? address - map->start + map->offset : address, table_address;
	struct code_place place = { address, &image->unnamed, offset };

	read_once(naming, image);
	table_address = offset + image->bias;
	if (image->code.bytes && !elf_address_of_offset(image->code, offset, &table_address))
		return place;
	return named(naming, place, symbol_table_find(&image->table, table_address), table_address);
}

static struct span module_of(const struct image *kernel, const struct symbol *symbol)
{
	return symbol && kernel->list.bytes ? kallsyms_module(kernel->list, symbol)
					    : (struct span){ NULL, 0 };
}

/* Whether the kernel's symbols have this module, and where the capture has it. */
static bool lists_module(const struct image *kernel, const struct code_map *map)
{
	uint64_t start = map->start - map->offset;
	const struct symbol *first = symbol_table_find(&kernel->table, start);

	return !kernel->bias && span_is(module_of(kernel, first), map->image->binary.name) &&
	       first->start == start;
}

/* The image that a symbol of the kernel names code in, or NULL if it may be wrong for this map. */
static struct image *owner_of(struct naming *naming, const struct symbol *symbol,
			      const struct code_map *map)
{
	struct image *kernel = naming->kernel;
	struct span module = module_of(kernel, symbol);
	bool is_from_capture = kernel->list.bytes && !kernel->loaded;
	char name[MODULE_NAME_SIZE];

	if (map && map->image->kind == IMAGE_MODULE) {
		bool is_listed = lists_module(kernel, map);

		if (span_is(module, map->image->binary.name))
			return is_from_capture || is_listed ? map->image : NULL;
		/* A module's size counts data that lies elsewhere, so its map may cover another. */
		if (!is_listed)
			return NULL;
	}
	if (!module.bytes)
		return kernel;
	if (!is_from_capture)
		return NULL;
	snprintf(name, sizeof(name), "%.*s", (int)MIN(module.bytes, sizeof(name)), module.data);
	return image_set_get(&naming->images,
			     &(struct image_key){ .kind = IMAGE_MODULE, .path = name });
}

static struct code_place name_made_code(struct naming *naming, const struct code_map *map,
					uint64_t address)
{
	struct image *image = map->image;
	const char *name = image->binary.path;
	uint64_t offset = address - map->start + map->offset;

	if (!image->table.count)
		symbol_table_add(&image->table,
				 symbol_named((struct span){ (const uint8_t *)name, strlen(name) },
					      0, UINT32_MAX, 0));
	return named(naming, (struct code_place){ address, &image->unnamed, offset },
		     symbol_table_find(&image->table, offset), offset);
}

struct code_place name_in_kernel(struct naming *naming, const struct process *kernel,
				 uint64_t address)
{
	const struct code_map *map = process_map_at(kernel, address);
	struct image *image = naming->kernel, *owner;
	struct symbol *symbol;

	if (map && map->image->kind == IMAGE_KERNEL_CODE)
		return name_made_code(naming, map, address);
	read_once(naming, image);
	symbol = symbol_table_find(&image->table, address + image->bias);
	owner = symbol ? owner_of(naming, symbol, map) : NULL;
	if (owner)
		return named(naming, (struct code_place){ address, &owner->unnamed, address },
			     symbol, address + image->bias);
	if (!map)
		return (struct code_place){ address, &image->unnamed, address };
	if (map->image->kind == IMAGE_MODULE && !lists_module(image, map))
		map->image->state = IMAGE_MISSING;
	return (struct code_place){ address, &map->image->unnamed, address };
}
