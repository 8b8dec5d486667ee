// SPDX-License-Identifier: MIT
#include "agent/store/input.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/input_path.h"
#include "platform/fs/file.h"
#include "platform/fs/scratch_file.h"
#include "platform/process/wait.h"
#include "proto/format/ring_image.h"

/*
 * A small peek reads this far ahead. A large one reads only what it needs, so that no unread bytes
 * have to be moved afterwards.
 */
#define READ_AHEAD_BYTES ((size_t)32 << 10)

/*
 * The input that was closed last is kept for reuse, because mapping a new buffer for each small
 * segment costs more than reading the segment.
 */
static struct input *spare;

static struct input *allocate(size_t capacity)
{
	struct input *input = spare;

	if (!input || input->capacity != capacity)
		return malloc(sizeof(*input) + capacity);
	spare = NULL;
	return input;
}

static enum status attach(struct input *input, const char *path)
{
	struct file_status status;
	int error;

	input->name = input_path_name(path);
	error = input->fd < 0 ? input->fd : file_status(input->fd, &status);
	if (error)
		return fail("cannot open %s: %s", input->name, error_text(error));
	if (status.type != FILE_REGULAR && file_is_terminal(input->fd))
		return fail("%s is a terminal: name a file, or pipe one in", input->name);
	input->seekable = status.type == FILE_REGULAR;
	input->file_bytes = status.bytes;
	return STATUS_OK;
}

enum status input_open(struct input **opened, const char *path, size_t capacity)
{
	return input_adopt(opened, path, strcmp(path, "-") ? file_open(path) : FD_STDIN, capacity);
}

enum status input_adopt(struct input **opened, const char *path, int fd, size_t capacity)
{
	struct input *input = allocate(capacity);

	*opened = NULL;
	if (!input) {
		file_close(&fd);
		return fail("out of memory reading %s", path);
	}
	*input = (struct input){ .fd = fd, .unread = input->buffer, .capacity = capacity };
	if (attach(input, path)) {
		input_close(input);
		return STATUS_FAILED;
	}
	*opened = input;
	return STATUS_OK;
}

void input_close(struct input *input)
{
	if (!input)
		return;
	if (input->fd != FD_STDIN)
		file_close(&input->fd);
	free(spare);
	spare = input;
}

static void read_more(struct input *input, size_t bytes)
{
	uint8_t *end = input->buffer + input->capacity, *to;
	ssize_t got;

	if (!input->held || bytes > (size_t)(end - input->unread))
		input->unread = memmove(input->buffer, input->unread, input->held);
	to = input->unread + input->held;
	bytes = MIN(MAX(bytes - input->held, READ_AHEAD_BYTES), (size_t)(end - to));
	got = input->seekable ? file_read_at(input->fd, to, bytes, input->position + input->held)
			      : file_read_some(input->fd, to, bytes);
	if (got < 0) {
		input->error = (int)got;
		say("cannot read %s: %s", input->name, error_text(got));
	}
	if (got <= 0)
		input->ended = true;
	else
		input->held += (size_t)got;
}

struct span input_peek(struct input *input, size_t bytes)
{
	while (input->held < bytes && !input->ended)
		read_more(input, bytes);
	return (struct span){ input->unread, input->held };
}

struct span input_peek_now(struct input *input, size_t bytes)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };

	while (input->held < bytes && !input->ended &&
	       (input->seekable || wait_for(&readable, 1, 0) > 0))
		read_more(input, bytes);
	return (struct span){ input->unread, input->held };
}

void input_skip(struct input *input, size_t bytes)
{
	input->unread += bytes;
	input->held -= bytes;
	input->position += bytes;
}

void input_seek(struct input *input, uint64_t position)
{
	input->position = position;
	input->held = 0;
	input->ended = input->error != 0;
}

bool input_skip_unread(struct input *input, size_t bytes)
{
	bool empties = bytes == input->capacity || bytes >= input->held + READ_AHEAD_BYTES;

	if (!empties || !input->seekable || input->position + bytes > input->file_bytes)
		return false;
	input_seek(input, input->position + bytes);
	return true;
}

static enum status switch_to_copy(struct input *input, int copy, int error)
{
	if (input->fd != FD_STDIN)
		file_close(&input->fd);
	input->fd = copy;
	input->seekable = input->is_copy = true;
	input->file_bytes = input->position;
	input_seek(input, 0);
	if (error == -EBADMSG)
		return fail("%s is a ring file that is cut short, or whose header is damaged",
			    input->name);
	if (error) {
		say("cannot copy %s to %s: %s", input->name, scratch_file_folder(),
		    error_text(error));
		hint("name the file itself, or set TMPDIR to a folder with room for it");
	}
	return error || input->error ? STATUS_FAILED : STATUS_OK;
}

enum status input_make_seekable(struct input *input)
{
	int copy, error;

	if (input->seekable)
		return STATUS_OK;
	copy = scratch_file_open();
	error = MIN(copy, 0);
	while (!error && input_peek(input, input->capacity).bytes) {
		error = file_write(copy, input->unread, input->held);
		input_skip(input, input->held);
	}
	return switch_to_copy(input, copy, error);
}

enum status input_keep_as_stdin(const char *path)
{
	struct input *input;
	enum status status = input_open(&input, path, READ_AHEAD_BYTES);
	int error;

	if (!status)
		status = input_make_seekable(input);
	if (!status && (error = file_duplicate(input->fd, FD_STDIN)))
		status = fail("cannot keep %s: %s", input->name, error_text(error));
	input_close(input);
	return status;
}

static int write_copy(void *copy, struct span bytes)
{
	return file_write(*(int *)copy, bytes.data, bytes.bytes);
}

static int copy_part(struct span image, enum ring_image_part part, int *copy)
{
	*copy = scratch_file_open();
	return *copy < 0 ? *copy
			 : ring_image_unroll(image, part, (struct byte_sink){ write_copy, copy });
}

enum status input_unroll_ring(struct input *input, int *history)
{
	struct span image = { 0 };
	int copy = -1, error;
	bool splits;

	if (input_make_seekable(input))
		return STATUS_FAILED;
	error = file_map(input->fd, &image);
	splits = !error && history && ring_image_has_window(image);
	if (!error)
		error = copy_part(image, splits ? RING_IMAGE_WINDOW : RING_IMAGE_WHOLE, &copy);
	if (!error && splits)
		error = copy_part(image, RING_IMAGE_HISTORY, history);
	path_unmap(&image);
	return switch_to_copy(input, copy, error);
}

enum status input_refuse(const struct input *input, const struct file_kind *kind)
{
	if (!input->error) {
		say("%s is %s", input->name, kind->name);
		hint("%s", kind->fix);
	}
	return STATUS_FAILED;
}
