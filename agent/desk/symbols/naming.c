// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/naming.h"

#include <stdio.h>

#include "agent/desk/symbols/symbol_lists.h"
#include "agent/desk/symbols/symbols.h"

bool naming_open(struct naming *naming, const struct capture *capture, const char *symfs)
{
	(void)symfs;
	naming->capture = capture;
	address_spaces_init(&naming->spaces);
	image_set_init(&naming->images, MOST_BINARIES);
	naming->unknown = image_set_get(&naming->images, &(struct image_key){ .path = UNKNOWN_NAME });
	naming->kernel = image_set_get(&naming->images, &(struct image_key){ .kind = IMAGE_KERNEL, .path = KERNEL_IMAGE });
	return naming->unknown && naming->kernel;
}

void naming_close(struct naming *naming)
{
	address_spaces_free(&naming->spaces);
	image_set_free(&naming->images);
}

void naming_learn(struct naming *naming, const struct perf_record *record)
{
	(void)naming;
	(void)record;
}

struct code_place name_in_kernel(struct naming *naming, const struct process *kernel,
				 uint64_t address)
{
	struct image *image = naming->kernel;
	const struct function *function = NULL;
	char name[SYMBOL_NAME_SIZE];
	struct symbol *symbol;

	(void)kernel;
	if (!image->state) {
		image->list = description_find(&naming->capture->description, SECTION_KALLSYMS, 0);
		kallsyms_read(image->list, &image->table);
		image->state = IMAGE_READ;
	}
	symbol = symbol_table_find(&image->table, address);
	if (symbol && !(function = image_set_function(&naming->images, symbol))) {
		snprintf(name, sizeof(name), "%.*s", symbol->name_bytes, symbol->name);
		function = image_set_add_function(&naming->images, image, symbol, name);
	}
	return function ? (struct code_place){ address, function, address - symbol->start }
			: (struct code_place){ address, &image->unnamed, address };
}

struct code_place name_in_process(struct naming *naming, const struct process *process,
				  uint64_t address)
{
	(void)process;
	return (struct code_place){ address, &naming->unknown->unnamed, address };
}
