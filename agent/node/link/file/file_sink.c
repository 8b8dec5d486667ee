// SPDX-License-Identifier: MIT
/* Writes the frames as they are to a new file, to stdout, or to a device or FIFO. */
#include <errno.h>

#include "agent/base/capture_name.h"
#include "agent/node/link/file/window_files.h"
#include "agent/node/link/sink.h"
#include "platform/fs/folder.h"

#define MAX_PARTIAL_NAMES 100
/* From a path and a capture's id. No window's own name is as long. */
#define PARTIAL_WINDOW_FORMAT "%s.%.8s.partial"

struct output {
	int fd;
	bool regular, force;
	bool restore_blocking;
	char path[PATH_MAX]; /* Empty unless the file is ours to create. */
	char folder[PATH_MAX];
	struct window_files windows;
};

static enum status refuse_existing(const struct sink *sink)
{
	say("%s exists", sink->name);
	hint("name another file with -o, or replace it with --force");
	return STATUS_FAILED;
}

static enum status use_stream(struct sink *sink, int fd)
{
	struct output *output = sink->state;
	struct file_status status;
	int error = fd < 0 ? fd : file_status(fd, &status);

	if (error)
		return fail("cannot write to %s: %s", sink->name, error_text(error));
	output->fd = fd;
	output->regular = status.type == FILE_REGULAR;
	if (!file_is_terminal(fd))
		return STATUS_OK;
	say("%s is a terminal, and a capture is binary", sink->name);
	hint("redirect it, or name a file with -o");
	return STATUS_USAGE;
}

static enum status check_window_names(const struct sink *sink)
{
	const struct output *output = sink->state;
	struct file_status status;
	char longest[PATH_MAX];

	if (!path_format(longest, PARTIAL_WINDOW_FORMAT, output->path, "01234567") &&
	    path_status(longest, &status) != -ENAMETOOLONG)
		return STATUS_OK;
	return fail("%s is too long a name for windows, which add up to 17 bytes to it; shorten it",
		    sink->name);
}

/* error is that of looking the path up. */
static enum status choose_file(struct sink *sink, const char *path, int error)
{
	struct output *output = sink->state;

	/* Windows pass over the names that are taken. */
	if (path_exists(path) && !output->force && !sink->windows)
		return refuse_existing(sink);
	if (ends_with(path, "/"))
		error = -EISDIR;
	/* A symbolic link stays, and the file that it leads to is replaced. */
	else if (!error && output->force)
		error = path_resolve(path, output->path);
	else if (!error || error == -ENOENT)
		error = path_format(output->path, "%s", path);
	if (error)
		return fail("cannot create %s: %s", path, error_text(error));
	capture_name_notice(path);
	return sink->windows ? check_window_names(sink) : STATUS_OK;
}

static enum status open_output(struct sink *sink, const struct link_settings *settings)
{
	struct output *output = sink->state;
	const char *path = settings->destination;
	struct file_status status;
	int error = path_status(path, &status);
	bool is_stdout = !strcmp(path, "-") ||
			 (!error && status.type == FILE_REGULAR && file_status_is_stdout(&status));

	output->fd = -1;
	/* Under --keep-size the numbers tell which window is oldest, so they never start over. */
	output->force = settings->force && !settings->keep_bytes;
	output->windows = (struct window_files){ output->path, output->folder,
						 .keep_bytes = settings->keep_bytes };
	if (strstr(path, "://") || settings->credentials.ca || settings->credentials.cert)
		return misuse("--output: got \"%s\", expected tls://HOST:PORT for a collector, or "
			      "a file with no --ca and --cert",
			      path);
	if (!is_stdout && (error || status.type == FILE_REGULAR))
		return choose_file(sink, path, error);
	if (settings->keep_bytes)
		return misuse("--keep-size applies only to -o FILE, and %s is no ordinary file",
			      path);
	if (is_stdout) {
		sink->name = "stdout";
		sink->uses_stdout = true;
		return use_stream(sink, FD_STDOUT);
	}
	sink->uses_stdout = file_status_is_stdout(&status);
	/* Opening a FIFO would wait for its reader, and closing it would end the reader's input. */
	if (sink->dry_run && path_is_fifo(path))
		return STATUS_OK;
	return use_stream(sink, file_open_for_writing(path));
}

static enum status create_file(struct sink *sink)
{
	struct output *output = sink->state;
	/*
	 * The old file is removed and not reused, because others may be able to read it or have it
	 * open.
	 */
	int error = output->force ? path_remove(output->path) : 0;

	if (error && error != -ENOENT)
		return fail("cannot replace %s: %s", sink->name, error_text(error));
	output->fd = file_create(output->path);
	output->regular = true;
	if (output->fd == -EEXIST)
		return refuse_existing(sink);
	if (output->fd < 0)
		return fail("cannot create %s: %s", sink->name, error_text(output->fd));
	return STATUS_OK;
}

static enum status start_output(struct sink *sink, const struct delivery *delivery)
{
	struct output *output = sink->state;
	int error;

	(void)delivery;
	if (!output->path[0]) {
		/* A reader that has stalled must not keep Ctrl-C from working. */
		if (!output->regular && !sink->dry_run)
			output->restore_blocking = file_set_blocking(output->fd, false);
		return STATUS_OK;
	}
	/* The thread needs the folder to rename the file after an error, or to make windows. */
	path_parent(output->folder, output->path);
	sink->confinement = (struct confinement){ NEED_FILES, output->folder };
	if (sink->windows)
		return STATUS_OK;
	if (!sink->dry_run)
		return create_file(sink);
	error = path_probe_folder(output->folder);
	return error ? fail("cannot create %s: %s", sink->name, error_text(error)) : STATUS_OK;
}

/*
 * Finds the number that earlier runs have reached, unless --force starts the numbers over. This
 * runs as --user, who will have to read and delete those windows.
 */
static enum status find_earlier_windows(struct sink *sink)
{
	struct output *output = sink->state;
	int error;

	if (!sink->windows || !output->path[0] || output->force)
		return STATUS_OK;
	error = window_files_resume(&output->windows);
	/* With no listing, the numbers that are taken are still passed over. */
	if (error && output->windows.keep_bytes)
		return fail(
			"--keep-size: cannot list %s: %s; it must be readable, also by any --user",
			output->folder, error_text(error));
	return STATUS_OK;
}

/*
 * A batch is about one full frame long, so that the ring regains room while a backlog is being
 * written.
 */
static uint64_t batch_end(const struct frame_ring *ring, uint64_t start)
{
	struct frame_header header;
	uint64_t end = start;

	while (end - start < FRAME_MAX_RAW_BYTES && !frame_ring_header(ring, end, &header))
		end += frame_bytes(&header);
	return end;
}

static int write_frames(const struct output *output, struct sink_io *io)
{
	struct frame_ring *ring = io->delivery.ring;

	while (!sink_io_is_drained(io)) {
		uint64_t at = frame_ring_tail(ring), end = batch_end(ring, at);

		if (at == end && sink_io_must_stop(io) && !sink_io_is_complete(io))
			return -ECANCELED;
		if (at == end) {
			sink_io_wait(io, -1, 0, CLOCK_NEVER);
			continue;
		}
		while (at < end) {
			struct span span = frame_ring_peek(ring, at, end);
			int error = sink_io_write(io, output->fd, span);

			if (error)
				return error;
			at += span.bytes;
		}
		frame_ring_release(ring, end);
		sink_io_made_room(io);
	}
	return 0;
}

/*
 * Renames a file that lacks its end to NAME.partial, or to a numbered name if an earlier partial
 * file has that one.
 */
static void set_aside(const struct output *output)
{
	char partial[PATH_MAX];
	int error = -EEXIST;

	for (int n = 1; error == -EEXIST && n <= MAX_PARTIAL_NAMES; n++) {
		error = n == 1 ? path_format(partial, "%s.partial", output->path)
			       : path_format(partial, "%s.%d.partial", output->path, n);
		if (!error)
			error = path_rename(output->path, partial, false);
	}
	hint("what was written can be read, and is in %s", error ? output->path : partial);
}

static int write_capture(const struct output *output, struct sink_io *io)
{
	int error = sink_io_write(io, output->fd, io->delivery.description);

	if (!error)
		error = write_frames(output, io);
	return !error && output->regular ? file_sync(output->fd) : error;
}

/* A window takes its name once it is whole. */
static enum status deliver_window(struct output *output, struct sink_io *io)
{
	char partial[PATH_MAX], id[CAPTURE_ID_TEXT_SIZE];
	int error;

	capture_id_text(&io->delivery.id, id);
	error = path_format(partial, PARTIAL_WINDOW_FORMAT, output->path, id);
	/* A reset may have cut an earlier delivery of this window short. */
	if (!error)
		path_remove(partial);
	output->fd = error ? error : file_create(partial);
	output->regular = true;
	error = output->fd < 0 ? output->fd : write_capture(output, io);
	file_close(&output->fd);
	if (error)
		return fail("cannot write a window to %s: %s", partial, error_text(error));
	error = window_files_add(&output->windows, partial, output->force);
	if (error)
		return fail("cannot rename %s: %s", partial, error_text(error));
	window_files_trim(&output->windows);
	return STATUS_OK;
}

static enum status deliver_to_output(struct sink *sink, struct sink_io *io)
{
	struct output *output = sink->state;
	int error;

	if (sink->windows && output->path[0])
		return deliver_window(output, io);
	error = write_capture(output, io);
	if (!error)
		return STATUS_OK;
	if (error != -ECANCELED)
		say("cannot write to %s: %s", sink->name, error_text(error));
	if (output->path[0])
		set_aside(output);
	return STATUS_FAILED;
}

static void close_output(struct sink *sink)
{
	struct output *output = sink->state;

	if (output->restore_blocking)
		file_set_blocking(output->fd, true);
	/* Best effort: a folder may be writable and yet not readable. */
	if (output->path[0] && output->fd >= 0)
		folder_sync(output->folder);
	if (output->fd != FD_STDOUT)
		file_close(&output->fd);
}

const struct sink_row file_sink = {
	.prefix = "",
	.usage = "FILE",
	.options = SINK_TAKES_KEEP_SIZE,
	.state_bytes = sizeof(struct output),
	.open = open_output,
	.start = start_output,
	.prepare = find_earlier_windows,
	.deliver = deliver_to_output,
	.close = close_output,
};
