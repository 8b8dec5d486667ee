// SPDX-License-Identifier: MIT
#include "agent/capture/kernel_image.h"

#include <stdio.h>
#include <stdlib.h>

#include "platform/sysfs.h"
#include "proto/elf_file.h"
#include "proto/text.h"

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

/* _etext is at the far end of kallsyms and takes long to reach, so the map runs to the next one. */
static uint64_t text_end(uint64_t start)
{
	uint64_t end = start > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
	struct line_reader modules;
	struct kernel_map module;

	line_reader_open(&modules, "/proc/modules");
	while (kernel_module_next(&modules, &module))
		if (module.start > start)
			end = MIN(end, module.start);
	line_reader_close(&modules);
	return end;
}

bool kernel_text_find(struct kernel_map *text)
{
	struct line_reader symbols;
	char *line;

	*text = (struct kernel_map){ 0 };
	line_reader_open(&symbols, "/proc/kallsyms");
	while (!text->name[0] && (line = line_reader_next(&symbols))) {
		const char *address = next_word(&line), *name;

		next_word(&line);
		name = next_word(&line);
		if (!strcmp(name, "_text") || !strcmp(name, "_stext")) {
			snprintf(text->name, sizeof(text->name), KERNEL_IMAGE_NAME "%.6s", name);
			take_number(&address, 16, &text->start);
		}
	}
	line_reader_close(&symbols);
	text->bytes = text_end(text->start) - text->start;
	return text->start;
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
