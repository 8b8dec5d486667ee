// SPDX-License-Identifier: MIT
#include "agent/node/link/file/window_files.h"

#include <errno.h>

#include "platform/fs/folder.h"
#include "proto/base/text.h"
#include "proto/format/frame.h"
#include "proto/format/frame_meta.h"

/* Leaves room to count on from any number that is found. */
#define MAX_FOUND_NUMBER INT32_MAX

struct holding {
	uint64_t bytes;
	uint32_t oldest, newest;
};

/* 0 unless path_numbered() makes this very name. */
static uint32_t number_of(const struct window_files *files, const char *name)
{
	const char *first = path_name(files->first_path), *digits = name;
	char numbered[PATH_MAX];
	uint64_t number;

	if (!strcmp(name, first))
		return 1;
	/* They part at the dash before the number. */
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
	int fd = file_open(path);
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
static int survey(struct window_files *files, struct holding *holding)
{
	struct folder listing;
	char path[PATH_MAX];
	const char *name;

	*holding = (struct holding){ .oldest = UINT32_MAX };
	folder_open(&listing, files->folder);
	while ((name = folder_next(&listing))) {
		uint32_t number = number_of(files, name);
		bool known = number > files->highest_foreign && number <= files->newest;
		bool matters = number > (files->keep_bytes ? 0 : holding->newest);
		uint64_t bytes = matters ? own_bytes(files, number, known, path) : 0;

		if (!bytes)
			continue;
		holding->bytes += bytes;
		holding->oldest = MIN(holding->oldest, number);
		holding->newest = MAX(holding->newest, number);
	}
	folder_close(&listing);
	return listing.error;
}

int window_files_resume(struct window_files *files)
{
	struct holding holding;
	int error = survey(files, &holding);

	files->newest = holding.newest;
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

/* Returns whether to survey again: the next number is not ours, so the sum may be wrong too. */
static bool delete_in_succession(struct window_files *files, struct holding holding)
{
	char path[PATH_MAX];

	for (; holding.bytes > files->keep_bytes && holding.oldest < files->newest;
	     holding.oldest++) {
		uint64_t bytes = own_bytes(files, holding.oldest, false, path);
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
		holding.bytes -= MIN(bytes, holding.bytes);
	}
	return false;
}

void window_files_trim(struct window_files *files)
{
	struct holding holding;
	int error = 0;

	while (files->keep_bytes && !(error = survey(files, &holding)) &&
	       delete_in_succession(files, holding))
		continue;
	if (error)
		say("cannot list %s, so --keep-size may be passed: %s", files->folder,
		    error_text(error));
}
