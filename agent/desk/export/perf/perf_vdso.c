// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_vdso.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/folder.h"
#include "proto/base/text.h"
#include "proto/perf/elf_file.h"

#define ID_TEXT_SIZE (2 * PERF_BUILD_ID_BYTES + 1)

static struct span image_of(const struct capture *capture)
{
	return description_find(&capture->description, SECTION_VDSO, 0);
}

bool perf_vdso_build_id(const struct capture *capture, struct build_id *id)
{
	*id = (struct build_id){ 0 };
	build_id_from_elf(image_of(capture), id);
	return id->size;
}

/* Makes the folder that is to hold path. */
static int make_parent(const char *path)
{
	char parent[PATH_MAX];
	int error = path_parent(parent, path);

	return error ? error : folder_make(parent);
}

static int write_image(const char *path, struct span image)
{
	int error = make_parent(path), fd = error ? error : file_create(path);

	if (fd < 0)
		return fd == -EEXIST ? 0 : fd;
	error = file_write(fd, image.data, image.bytes);
	file_close(&fd);
	if (error)
		path_remove(path);
	return error;
}

/* perf follows the link .build-id/12/3456... to the folder [vdso]/123456..., which holds "vdso". */
static int add_to_cache(const char *home, const char *id, struct span image)
{
	char path[PATH_MAX], target[PATH_MAX];
	int error = path_format(path, "%s/.debug/" VDSO_NAME "/%s/vdso", home, id);

	if (!error)
		error = write_image(path, image);
	if (!error)
		error = path_format(path, "%s/.debug/.build-id/%.2s/%s", home, id, id + 2);
	if (!error)
		error = make_parent(path);
	path_format(target, "../../" VDSO_NAME "/%s", id);
	if (!error)
		error = folder_make_link(path, target);
	return error == -EEXIST ? 0 : error;
}

void perf_vdso_add_to_cache(const struct capture *capture)
{
	const char *home = getenv("HOME");
	char text[ID_TEXT_SIZE];
	struct build_id id;
	int error;

	if (!perf_vdso_build_id(capture, &id))
		return;
	hex_text(text, (struct span){ id.bytes, id.size });
	error = home && home[0] ? add_to_cache(home, text, image_of(capture)) : -ENOENT;
	if (!error)
		return;
	say("cannot add the capture's vDSO to $HOME/.debug: %s", error_text(error));
	hint("perf will not name or decode functions such as clock_gettime; set HOME to a folder that you can write");
}
