// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/kernel_image.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/kallsyms.h"
#include "platform/fs/sysfs.h"
#include "proto/base/text.h"
#include "proto/perf/elf_file.h"

#define MAX_NOTES_BYTES (64 * KIB)

bool kernel_module_next(struct line_reader *modules, struct kernel_map *module)
{
	char *line = line_reader_next(modules);

	if (!line)
		return false;
	*module = (struct kernel_map){ 0 };
	snprintf(module->name, sizeof(module->name), "[%.90s]", next_word(&line));
	parse_number(next_word(&line), &module->bytes);
	while (*line && !starts_with(line, "0x"))
		next_word(&line);
	parse_number(next_word(&line), &module->start);
	return true;
}

/*
 * Takes the size from a line such as "  01000000-021fffff : Kernel code". Users other than root see
 * only zeros there, and get 0.
 */
static uint64_t text_bytes_in_iomem(void)
{
	uint64_t first = 0, last = 0;
	struct line_reader ranges;
	char *line;

	line_reader_open(&ranges, "/proc/iomem");
	do
		line = line_reader_next(&ranges);
	while (line && !ends_with(line, " : Kernel code"));
	if (line) {
		const char *range = next_word(&line);

		if (!take_number(&range, 16, &first) && *range++ == '-')
			take_number(&range, 16, &last);
	}
	line_reader_close(&ranges);
	return last > first ? last + 1 - first : 0;
}

/* Reads on to a symbol with either name, which it returns, or else NULL. */
static const char *find_symbol(struct line_reader *symbols, const char *name,
			       const char *other_name, uint64_t *address)
{
	struct kallsyms_line symbol;

	while (kallsyms_next(symbols, &symbol)) {
		if (!strcmp(symbol.name, name) || !strcmp(symbol.name, other_name)) {
			*address = symbol.address;
			return symbol.name;
		}
	}
	return NULL;
}

/* The map must end where the text does, or perf would take BPF programs for a part of it. */
bool kernel_text_find(struct kernel_map *text)
{
	struct line_reader symbols;
	const char *name;
	uint64_t end;

	*text = (struct kernel_map){ .bytes = text_bytes_in_iomem() };
	line_reader_open(&symbols, KALLSYMS_PATH);
	name = find_symbol(&symbols, "_text", "_stext", &text->start);
	snprintf(text->name, sizeof(text->name), KERNEL_IMAGE_NAME "%.6s", name ? name : "");
	/* This is the slow way, since the kernel formats every symbol up to that one. */
	if (text->start && !text->bytes && find_symbol(&symbols, "_etext", "_sinittext", &end))
		text->bytes = end - text->start;
	line_reader_close(&symbols);
	return text->start && text->bytes;
}

static void describe_build_id(struct description *description, const char *notes_path,
			      const char *name)
{
	uint8_t storage[2 * sizeof(struct kernel_map)];
	struct packer packer = packer_over(storage, sizeof(storage));
	struct build_id id;
	size_t bytes;
	char *notes;

	if (path_load(notes_path, MAX_NOTES_BYTES, &notes, &bytes))
		return;
	build_id_from_notes((struct span){ (const uint8_t *)notes, bytes }, &id);
	free(notes);
	if (!id.size)
		return;
	perf_put_build_id(&packer, PERF_RECORD_MISC_KERNEL, &id, name);
	description_append(description, SECTION_PERF_FEATURE, PERF_FEATURE_BUILD_ID,
			   packer_span(&packer));
}

void describe_kernel_build_ids(struct description *description)
{
	struct line_reader modules;
	struct kernel_map module;
	char path[PATH_MAX];

	path_format(path, "%s/kernel/notes", sysfs_root());
	describe_build_id(description, path, KERNEL_IMAGE_NAME);
	line_reader_open(&modules, "/proc/modules");
	while (kernel_module_next(&modules, &module)) {
		path_format(path, "%s/module/%.*s/notes/.note.gnu.build-id", sysfs_root(),
			    (int)(strlen(module.name) - strlen("[]")), module.name + 1);
		describe_build_id(description, path, module.name);
	}
	line_reader_close(&modules);
}
