// SPDX-License-Identifier: MIT
#include "agent/store/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "agent/base/input_path.h"
#include "agent/store/merge.h"
#include "agent/store/perf_input.h"
#include "agent/store/progress.h"
#include "platform/fs/file.h"
#include "platform/process/wait.h"

struct reader {
	struct capture capture;
	struct catalog catalog; /* This is empty if the caller owns the catalog. */
	struct merge *merge;	/* Only one of merge and perf is set. */
	struct perf_input *perf;
	bool failed;
	char *const *paths;
	size_t path_count;
	struct progress progress;
};

static enum status open_perf_data(struct reader *reader, struct capture_file *file)
{
	struct capture *capture = &reader->capture;
	struct input *input;

	if (capture_file_resume(file))
		return STATUS_FAILED;
	input = file->scan.input;
	file->scan.input = NULL;
	return perf_input_adopt(&reader->perf, input, FRAME_MAX_RAW_BYTES, &capture->description,
				&capture->identity);
}

static bool lies_in_store(const struct capture_file *file, const char *id, char agent[NAME_MAX + 1])
{
	char folder[PATH_MAX], resolved[PATH_MAX], *slash;

	if (!strcmp(file->path, "-") || path_parent(folder, file->path) ||
	    path_resolve(folder, resolved))
		return false;
	slash = strrchr(resolved, '/');
	if (slash == resolved || strcmp(slash + 1, id) != 0)
		return false;
	*slash = '\0';
	return text_copy(agent, NAME_MAX + 1, strrchr(resolved, '/') + 1);
}

void reader_find_agent(struct file_group group, char agent[NAME_MAX + 1])
{
	char id[CAPTURE_ID_TEXT_SIZE];

	agent[0] = '\0';
	capture_id_text(&group.files->id, id);
	for (size_t i = 0; i < group.count && !lies_in_store(&group.files[i], id, agent); i++)
		continue;
}

enum status reader_open_group(struct reader **opened, struct file_group group)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	struct capture *capture;
	enum status status;

	*opened = NULL;
	if (!reader)
		return fail("out of memory");
	capture = &reader->capture;
	capture->name = input_path_name(group.files->path);
	capture->files = group.count;
	reader_find_agent(group, capture->agent);
	capture->is_perf_data = group.files->is_perf_data;
	status = capture->is_perf_data ? open_perf_data(reader, group.files)
				       : merge_open(&reader->merge, group, capture);
	if (!status)
		status = event_table_build(&capture->events, &capture->description, capture->name);
	if (status)
		reader_close(reader);
	else
		*opened = reader;
	return status;
}

enum status reader_check_single(const struct catalog *catalog)
{
	if (catalog->capture_count <= 1)
		return STATUS_OK;
	say("these files hold %zu captures, among them %s and %s", catalog->capture_count,
	    catalog->captures[0].files->path, catalog->captures[1].files->path);
	hint("name the files or the folder of one; auxtap info lists them");
	return STATUS_FAILED;
}

enum status reader_open(struct reader **reader, char *const *paths, size_t path_count)
{
	struct catalog catalog;
	enum status status = catalog_build(&catalog, paths, path_count);

	*reader = NULL;
	if (!status)
		status = reader_check_single(&catalog);
	if (!status)
		status = reader_open_group(reader, catalog.captures[0]);
	if (!*reader) {
		catalog_free(&catalog);
		return status;
	}
	(*reader)->catalog = catalog;
	(*reader)->paths = paths;
	(*reader)->path_count = path_count;
	return STATUS_OK;
}

enum status reader_keep_pipe(char **paths, size_t path_count)
{
	static char standard_input[] = "-";
	char **pipe_path = NULL;

	for (char **path = paths; path < paths + path_count; path++) {
		struct file_status status;

		if (strcmp(*path, "-") &&
		    (path_status(*path, &status) || status.type != FILE_OTHER))
			continue;
		if (pipe_path)
			return misuse("%s and %s are both streams: save one to a file first",
				      *pipe_path, *path);
		pipe_path = path;
	}
	if (pipe_path && input_keep_as_stdin(*pipe_path))
		return STATUS_FAILED;
	if (pipe_path)
		*pipe_path = standard_input;
	return STATUS_OK;
}

enum status reader_open_for_passes(struct reader **reader, char **paths, size_t path_count)
{
	enum status status = reader_keep_pipe(paths, path_count);

	*reader = NULL;
	return status ? status : reader_open(reader, paths, path_count);
}

enum status reader_open_again(struct reader **again, const struct reader *first)
{
	enum status status = reader_open(again, first->paths, first->path_count);

	if (!status && first->progress.shown)
		reader_show_progress(*again, NULL);
	return status;
}

void reader_show_progress(struct reader *reader, const char *output)
{
	progress_begin(&reader->progress, &reader->catalog, output);
}

void reader_skip_data(struct reader *reader)
{
	if (reader->merge)
		merge_skip_data(reader->merge);
}

struct merge *reader_merge(struct reader *reader)
{
	return reader->merge;
}

const struct capture *reader_capture(const struct reader *reader)
{
	return &reader->capture;
}

enum status reader_protect(const struct reader *reader, const char *output)
{
	return catalog_protect(&reader->catalog, output);
}

/* Like merge_next(). */
static int next_from_perf_data(struct reader *reader, struct piece *piece)
{
	struct pollfd readable = { .fd = perf_input_fd(reader->perf), .events = POLLIN };
	int error;

	while ((error = perf_input_next(reader->perf, piece)) == -EAGAIN)
		wait_for(&readable, 1, CLOCK_NEVER);
	reader->capture.stored_bytes = perf_input_bytes(reader->perf);
	reader->capture.ended = !error && piece->type == FRAME_END;
	return error ? error : !reader->capture.ended;
}

bool reader_next(struct reader *reader, struct piece *piece)
{
	while (!reader->failed) {
		int result = reader->perf ? next_from_perf_data(reader, piece)
					  : merge_next(reader->merge, piece);

		reader->failed = result < 0;
		if (result <= 0)
			break;
		progress_update(&reader->progress,
				reader->perf ? reader->progress.bytes + piece->data.bytes
					     : reader->capture.stored_bytes);
		if (piece->type == FRAME_NOTE)
			capture_take_note(&reader->capture, &piece->note);
		if (piece->type == FRAME_GAP) {
			reader->capture.gaps++;
			reader->capture.damaged |= !gap_has_source(&piece->gap);
			return true;
		}
		if (piece_has_content(piece))
			return true;
	}
	return false;
}

enum status reader_status(const struct reader *reader)
{
	return reader->failed ? STATUS_FAILED : reader->capture.gaps ? STATUS_LOSS : STATUS_OK;
}

void capture_warn(const struct capture *capture)
{
	if (capture->arriving)
		say("the capture has not ended yet: this is what has arrived");
	if (capture->partial)
		say("this is a part of a longer capture: %" PRIu64 " frames from number %" PRIu64,
		    capture->frames, capture->first_seq);
	if (capture->gaps)
		say("the capture %shas %" PRIu64 " gap%s; auxtap info gives the cause and size",
		    capture->damaged ? "is cut or damaged, and " : "", capture->gaps,
		    plural(capture->gaps));
}

enum status reader_report(const struct reader *reader)
{
	if (!reader->failed)
		capture_warn(&reader->capture);
	return reader_status(reader);
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	merge_close(reader->merge);
	perf_input_close(reader->perf);
	event_table_free(&reader->capture.events);
	description_free(&reader->capture.description);
	catalog_free(&reader->catalog);
	free(reader);
}
