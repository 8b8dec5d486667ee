// SPDX-License-Identifier: MIT
#include "agent/store/capture_file.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/array.h"
#include "platform/base/clock.h"
#include "platform/fs/folder.h"

#define SEALING_GROWTH sizeof("18446744073709551615")
#define NEW_SEGMENT_NS (5 * NS_PER_S)

struct capture_file *file_list_add(struct file_list *list, const char *path, bool in_folder)
{
	struct capture_file *files = array_with_room(list->files, list->count, sizeof(*files));
	size_t size = strlen(path) + 1;
	char *copy = files ? malloc(size + SEALING_GROWTH) : NULL;

	if (files)
		list->files = files;
	if (!copy) {
		say("out of memory listing %s", path);
		return NULL;
	}
	memcpy(copy, path, size);
	list->files[list->count] = (struct capture_file){ .path = copy, .in_folder = in_folder };
	return &list->files[list->count++];
}

void file_list_empty(struct file_list *list)
{
	while (list->count)
		capture_file_free(&list->files[--list->count]);
}

void file_list_free(struct file_list *list)
{
	file_list_empty(list);
	free(list->files);
}

void capture_file_free(struct capture_file *file)
{
	input_close(file->scan.input);
	free(file->path);
}

enum segment_kind capture_file_kind(const struct capture_file *file, struct seq_range *range)
{
	return segment_kind(path_name(file->path), range);
}

bool capture_file_is_arriving(const struct capture_file *file)
{
	struct file_status opened, named;
	struct seq_range range;

	if (capture_file_kind(file, &range) != SEGMENT_OPEN ||
	    file_status(file->scan.input->fd, &opened))
		return false;
	/*
	 * Do not test the lock of an empty segment: the collector may be about to take it, and
	 * would fail.
	 */
	if (!opened.bytes)
		return clock_wall_ns() < opened.modified_ns + NEW_SEGMENT_NS;
	return file_is_locked(file->scan.input->fd) || path_status(file->path, &named);
}

void capture_file_suspend(struct capture_file *file)
{
	struct input *input = file->scan.input;

	if (!input || !input->seekable || input->is_copy || input->fd == FD_STDIN)
		return;
	file->suspended_at = input->position;
	file->scan.input = NULL;
	file->scan.found = false;
	input_close(input);
}

/*
 * Sealing renames a segment. This looks for the sealed segment whose first frame has this number,
 * and updates the file's path to it. Returns whether there is one.
 */
static bool follow_rename(struct capture_file *file, uint64_t first)
{
	char folder[PATH_MAX], *names = NULL;
	struct seq_range range;
	bool found = false;

	if (path_parent(folder, file->path) || folder_snapshot(folder, &names)) {
		free(names);
		return false;
	}
	for_each_folder_name(name, names) {
		if (segment_kind(name, &range) == SEGMENT_SEALED && range.first == first) {
			memcpy(file->path + (path_name(file->path) - file->path), name,
			       strlen(name) + 1);
			found = true;
		}
	}
	free(names);
	return found;
}

/* Only a path that the user gave may be a pipe. */
static int open_path(const struct capture_file *file)
{
	struct file_status status;

	if (file->in_folder)
		return file_open_still_regular(file->path, &status);
	return strcmp(file->path, "-") ? file_open(file->path) : FD_STDIN;
}

enum status capture_file_resume(struct capture_file *file)
{
	struct seq_range range;
	enum segment_kind kind;
	int fd;

	if (file->scan.input || file->vanished)
		return STATUS_OK;
	kind = capture_file_kind(file, &range);
	fd = open_path(file);
	if (fd == -ENOENT && kind == SEGMENT_OPEN && follow_rename(file, range.first))
		fd = open_path(file);
	/* A dangling symbolic link does not count as a deleted file, and is an error. */
	file->vanished =
		fd == -ENOENT && file->in_folder && !file->is_perf_data && !path_exists(file->path);
	if (file->vanished)
		return STATUS_OK;
	if (input_adopt(&file->scan.input, file->path, fd, FRAME_SCAN_BUFFER_BYTES))
		return STATUS_FAILED;
	input_seek(file->scan.input, file->suspended_at);
	return STATUS_OK;
}

bool capture_file_find(struct capture_file *file, bool *failed)
{
	*failed |= capture_file_resume(file) != STATUS_OK;
	if (!file->scan.input)
		return false;
	if (frame_scan_find(&file->scan))
		return true;
	*failed |= file->scan.input->error != 0;
	return false;
}
