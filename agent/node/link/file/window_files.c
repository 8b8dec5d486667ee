// SPDX-License-Identifier: MIT
#include "agent/node/link/file/window_files.h"

#include <errno.h>

#include "platform/fs/folder.h"
#include "proto/base/text.h"
#include "proto/format/frame.h"
#include "proto/format/frame_meta.h"

/* Leaves room to count on from any number that is found. */
#define MAX_FOUND_NUMBER INT32_MAX

struct disk_usage {
	uint64_t bytes;
	uint32_t oldest, newest;
};

/* The number of the window that has this name, or 0 if no window would have it. */
static uint32_t number_of(const struct window_files *files, const char *name)
{
	const char *first = path_name(files->first_path), *digits = name;
	char numbered[PATH_MAX];
	uint64_t number;

	if (!strcmp(name, first))
		return 1;
	/* The two names first differ at the dash before the number. */
	while (*digits == first[digits - name])
		digits++;
	if (*digits++ != '-' || take_number(&digits, 10, &number) || number > MAX_FOUND_NUMBER ||
	    path_numbered(numbered, first, (size_t)number))
		return 0;
	return strcmp(name, numbered) ? 0 : (uint32_t)number;
}

static bool holds_trigger(const char *path)
{
	uint8_t head[FRAME_HEADER_BYTES + NOTE_BYTES];
	struct span meta = { head + FRAME_HEADER_BYTES, NOTE_BYTES };
	struct frame_header header;
	int fd = file_open_regular(path);
	bool found = false;
	struct note note;

	for (uint64_t at = 0;
	     !found && file_read_at(fd, head, sizeof(head), at) == (ssize_t)sizeof(head) &&
	     !frame_header_decode(&header, head);
	     at += frame_bytes(&header))
		found = header.type == FRAME_NOTE && !note_decode(&note, meta) &&
			note.kind == NOTE_TRIGGER;
	file_close(&fd);
	return found;
}

/* The size of the window with this number, or 0 if that is not ours. */
static uint64_t own_bytes(struct window_files *files, uint32_t number, bool trust_name,
			  char path[PATH_MAX])
{
	struct file_status status;

	if (path_numbered(path, files->first_path, number) || path_status(path, &status))
		return 0;
	if (status.type == FILE_REGULAR && !path_is_link(path) &&
	    (trust_name || holds_trigger(path)))
		return status.bytes;
	files->highest_foreign = MAX(files->highest_foreign, number);
	return 0;
}

/* Reading every file again after each window would take too long, so known names are trusted. */
static int scan(struct window_files *files, struct disk_usage *usage)
{
	struct folder listing;
	char path[PATH_MAX];
	const char *name;

	*usage = (struct disk_usage){ .oldest = UINT32_MAX };
	folder_open(&listing, files->folder);
	while ((name = folder_next(&listing))) {
		uint32_t number = number_of(files, name);
		bool known = number > files->highest_foreign && number <= files->newest;
		bool matters = number > (files->keep_bytes ? 0 : usage->newest);
		uint64_t bytes = matters ? own_bytes(files, number, known, path) : 0;

		if (!bytes)
			continue;
		usage->bytes += bytes;
		usage->oldest = MIN(usage->oldest, number);
		usage->newest = MAX(usage->newest, number);
	}
	folder_close(&listing);
	return listing.error;
}

int window_files_resume(struct window_files *files)
{
	struct disk_usage usage;
	int error = scan(files, &usage);

	files->newest = usage.newest;
	return error;
}

int window_files_add(struct window_files *files, const char *partial, bool replace)
{
	char path[PATH_MAX];
	int error;

	do {
		error = path_numbered(path, files->first_path, ++files->newest);
		error = error ? error : path_rename(partial, path, replace);
		if (error == -EEXIST)
			files->highest_foreign = MAX(files->highest_foreign, files->newest);
	} while (error == -EEXIST);
	folder_sync(files->folder);
	if (!error)
		say("wrote %s", path);
	return error;
}

/* Returns whether to scan again: the next number is not ours, so the sum may be wrong too. */
static bool delete_in_succession(struct window_files *files, struct disk_usage usage)
{
	char path[PATH_MAX];

	for (; usage.bytes > files->keep_bytes && usage.oldest < files->newest; usage.oldest++) {
		uint64_t bytes = own_bytes(files, usage.oldest, false, path);
		int error;

		if (!bytes)
			return true;
		error = path_remove(path);
		if (error && error != -ENOENT) {
			say("cannot delete %s, so --keep-size is passed: %s", path,
			    error_text(error));
			break;
		}
		say("deleted %s, to stay within --keep-size", path);
		usage.bytes -= MIN(bytes, usage.bytes);
	}
	return false;
}

void window_files_trim(struct window_files *files)
{
	struct disk_usage usage;
	int error = 0;

	while (files->keep_bytes && !(error = scan(files, &usage)) &&
	       delete_in_succession(files, usage))
		continue;
	if (error)
		say("cannot list %s, so --keep-size may be passed: %s", files->folder,
		    error_text(error));
}
