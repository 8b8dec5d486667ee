// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/image_search.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/symbols/elf_symbols.h"
#include "agent/desk/symbols/symbol_lists.h"
#include "platform/fs/file.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"

#define DEBUG_FOLDER	"/usr/lib/debug"
#define MOST_LIST_BYTES (1024 * MIB)
/* A file's time is taken from a coarser clock than a process's. */
#define FILE_TIME_SLACK_NS NS_PER_S

struct id_path {
	char text[sizeof(".build-id/12/") + 2 * PERF_BUILD_ID_BYTES];
};

static struct id_path id_path_of(const struct build_id *id)
{
	char digits[2 * PERF_BUILD_ID_BYTES + 1] = "";
	struct id_path path;

	hex_text(digits, (struct span){ id->bytes, id->size });
	snprintf(path.text, sizeof(path.text), ".build-id/%.2s/%s", digits, digits + 2);
	return path;
}

/* Older versions of perf pad an id with zeros and keep no size, so sizes are not compared. */
static bool is_same_build(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

static bool was_traced_here(const struct capture *capture)
{
	struct identity ours = { 0 };

	machine_names(&ours);
	return !strcmp(ours.host, capture->identity.host) &&
	       !strcmp(ours.arch, capture->identity.arch);
}

static const char *home_folder(void)
{
	const char *home = getenv("HOME");

	return home ? home : "";
}

static bool is_file(const char *path, struct file_status *status)
{
	return !path_status(path, status) && status->type == FILE_REGULAR;
}

static bool is_complete(const struct image *image)
{
	return image->debug.bytes && (image->code.bytes || image->kind == IMAGE_KERNEL);
}

/* If the file is of the image's build, it is kept for whichever part the image still lacks. */
static PRINTF_LIKE(2) void try_file(struct image *image, const char *format, ...)
{
	struct elf_contents contents;
	char path[PATH_MAX];
	struct span file;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length >= PATH_MAX || is_complete(image) || path_map(path, &file))
		return;
	contents = elf_contents_of(file);
	if (image->binary.id.size && !is_same_build(&contents.id, &image->binary.id)) {
		image->state = IMAGE_DIFFERS;
		path_unmap(&file);
		return;
	}
	if (contents.has_code && !image->code.bytes)
		image->code = file;
	if (contents.has_symbols && !image->debug.bytes)
		image->debug = file;
	if (image->code.data != file.data && image->debug.data != file.data)
		path_unmap(&file);
}

/* perf's cache has a folder for each build, which older versions made the file itself. */
static void try_cache(struct image *image, const char *root)
{
	static const char *const names[] = { "/elf", "/debug", "/vdso", "" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		try_file(image, "%s/.debug/%s%s", root, id_path_of(&image->binary.id).text,
			 names[i]);
}

static void try_root(struct image *image, const char *root)
{
	const char *path = image->binary.path, *name = image->binary.name;

	if (path[0] == '/') {
		try_file(image, "%s%s", root, path);
		try_file(image, "%s%s.debug", root, path);
		try_file(image, "%s%.*s.debug/%s", root, (int)(name - path), path, name);
		try_file(image, "%s" DEBUG_FOLDER "%s", root, path);
		try_file(image, "%s" DEBUG_FOLDER "%s.debug", root, path);
	}
	try_file(image, "%s" DEBUG_FOLDER "/%s.debug", root, id_path_of(&image->binary.id).text);
}

static void find_by_build_id(struct image *image, const char *symfs)
{
	if (symfs) {
		try_root(image, symfs);
		try_file(image, "%s/%s", symfs, image->binary.name);
		try_file(image, "%s/%s.debug", symfs, id_path_of(&image->binary.id).text);
		try_cache(image, symfs);
	}
	try_root(image, "");
	try_cache(image, home_folder());
}

static bool is_unchanged(const struct image *image, const struct capture *capture,
			 const struct file_status *file)
{
	struct file_status recording = { .modified_ns = capture->identity.start_wall_ns };

	if (capture->is_perf_data)
		path_status(capture->name, &recording);
	return was_traced_here(capture) && (!image->stamp || image->stamp == file->inode) &&
	       file->modified_ns <= recording.modified_ns;
}

/* With no build id, it takes the user's word for --symfs, or the very file that was mapped. */
static void find_by_path(struct image *image, const struct image_search *search)
{
	const char *path = image->binary.path;
	struct file_status status;

	if (search->symfs)
		try_file(image, "%s%s", search->symfs, path);
	if (image->code.bytes || path[0] != '/' || !is_file(path, &status))
		return;
	if (is_unchanged(image, search->capture, &status))
		try_file(image, "%s", path);
	else
		image->state = IMAGE_UNPROVEN;
}

static void read_file(struct image *image, const struct image_search *search)
{
	if (!image->binary.id.size) {
		find_by_path(image, search);
		image->binary.id = elf_contents_of(image->code).id;
	}
	if (image->binary.id.size)
		find_by_build_id(image, search->symfs);
	if (!image->code.bytes && !image->debug.bytes)
		return;
	if (!image->code.bytes && !elf_bias_of_map(image->debug, image->widest_map, &image->bias)) {
		image->state = IMAGE_DEBUG_ONLY;
		return;
	}
	image->state = image->debug.bytes ? IMAGE_READ : IMAGE_STRIPPED;
	elf_add_symbols(image->debug, &image->table);
	if (image->code.data != image->debug.data)
		elf_add_symbols(image->code, &image->table);
	elf_add_stubs(image->code, &image->table);
}

static void read_vdso(struct image *image, const struct image_search *search)
{
	image->code = description_find(&search->capture->description, SECTION_VDSO, 0);
	image->state = IMAGE_READ;
	elf_add_symbols(image->code, &image->table);
}

static bool load_list(struct image *image, const char *path)
{
	size_t bytes;

	free(image->loaded);
	image->loaded = NULL;
	image->list = (struct span){ NULL, 0 };
	if (path_load_regular(path, MOST_LIST_BYTES, &image->loaded, &bytes))
		return false;
	image->list = (struct span){ (const uint8_t *)image->loaded, bytes };
	return true;
}

/* An earlier process with the same pid may have left its list behind. */
static bool is_older_than_process(const struct image *image, const struct identity *identity,
				  const struct file_status *file)
{
	uint64_t born_ns = identity->start_wall_ns - identity->start_ns + image->stamp;

	return identity->origin == ORIGIN_LIVE && identity->start_wall_ns &&
	       file->modified_ns + FILE_TIME_SLACK_NS < born_ns;
}

static void read_jit(struct image *image, const struct image_search *search)
{
	const struct capture *capture = search->capture;
	struct file_status status;
	char path[PATH_MAX];

	if (!search->symfs || path_format(path, "%s%s", search->symfs, image->binary.path) ||
	    !load_list(image, path)) {
		if (!is_file(image->binary.path, &status))
			return;
		image->state = IMAGE_UNPROVEN;
		if (!was_traced_here(capture) ||
		    is_older_than_process(image, &capture->identity, &status) ||
		    !load_list(image, image->binary.path))
			return;
	}
	image->state = IMAGE_READ;
	jit_map_read(image->list, &image->table);
}

/* The kernel lies elsewhere after each boot, so symbols from another boot are moved. */
static bool place_kernel(struct image *image, const struct image_search *search,
			 uint64_t landmark_address)
{
	image->bias = landmark_address - search->landmark_address;
	return landmark_address;
}

static bool try_kallsyms(struct image *image, const struct image_search *search, const char *path)
{
	return load_list(image, path) &&
	       place_kernel(image, search, kallsyms_address(image->list, search->landmark));
}

static bool is_running_here(const struct image *kernel)
{
	struct build_id id = { 0 };
	size_t bytes;
	char *notes;

	if (path_load("/sys/kernel/notes", MIB, &notes, &bytes))
		return false;
	build_id_from_notes((struct span){ (const uint8_t *)notes, bytes }, &id);
	free(notes);
	return is_same_build(&id, &kernel->binary.id);
}

static bool find_kallsyms(struct image *image, const struct image_search *search)
{
	char path[PATH_MAX];

	if (is_running_here(image) && try_kallsyms(image, search, "/proc/kallsyms"))
		return true;
	return !path_format(path, "%s/.debug/%s/kallsyms", home_folder(),
			    id_path_of(&image->binary.id).text) &&
	       try_kallsyms(image, search, path);
}

static void try_vmlinux(struct image *image, const char *root, const char *release)
{
	try_file(image, "%s/vmlinux", root);
	try_file(image, "%s/boot/vmlinux-%s", root, release);
	try_file(image, "%s" DEBUG_FOLDER "/boot/vmlinux-%s", root, release);
	try_file(image, "%s" DEBUG_FOLDER "/lib/modules/%s/vmlinux", root, release);
}

static bool find_vmlinux(struct image *image, const struct image_search *search)
{
	if (search->symfs)
		try_vmlinux(image, search->symfs, search->capture->identity.kernel);
	try_vmlinux(image, "", search->capture->identity.kernel);
	find_by_build_id(image, search->symfs);
	return place_kernel(image, search, elf_address_of_symbol(image->debug, search->landmark));
}

static void read_kernel(struct image *image, const struct image_search *search)
{
	image->list = description_find(&search->capture->description, SECTION_KALLSYMS, 0);
	if (!image->list.bytes && (!image->binary.id.size || !search->landmark_address))
		return;
	if (image->list.bytes || find_kallsyms(image, search)) {
		kallsyms_read(image->list, &image->table);
		image->state = IMAGE_READ;
	} else if (find_vmlinux(image, search)) {
		image->list = (struct span){ NULL, 0 };
		elf_add_symbols(image->debug, &image->table);
		image->state = IMAGE_READ;
	}
}

void image_read(struct image *image, const struct image_search *search)
{
	image->state = IMAGE_MISSING;
	if (image->kind == IMAGE_FILE)
		read_file(image, search);
	else if (image->kind == IMAGE_VDSO)
		read_vdso(image, search);
	else if (image->kind == IMAGE_JIT)
		read_jit(image, search);
	else if (image->kind == IMAGE_KERNEL)
		read_kernel(image, search);
	else
		image->state = IMAGE_READ;
	/* The readers of lists sort their own. */
	if (!image->list.bytes)
		symbol_table_sort(&image->table);
}
