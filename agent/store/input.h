/* SPDX-License-Identifier: MIT */
/*
 * A window that slides over a file or a stream. The first error sticks, and has been reported.
 * One thread opens and closes them all.
 */
#ifndef AUXTAP_AGENT_STORE_INPUT_H
#define AUXTAP_AGENT_STORE_INPUT_H

#include "agent/base/message.h"
#include "proto/format/file_kind.h"

struct input {
	const char *name; /* For messages. */
	int fd;
	int error;
	bool seekable;
	bool is_copy;	     /* Opening the name again would not give these bytes. */
	bool ended;	     /* Nothing follows the window. */
	uint64_t file_bytes; /* If seekable. */
	uint64_t position;   /* Of the window's first byte. */
	uint8_t *window;
	size_t held;
	size_t capacity;
	uint8_t buffer[];
};

/* Opens path, which it borrows, or stdin for "-". The window holds up to capacity bytes. */
enum status input_open(struct input **opened, const char *path, size_t capacity);
/* The same for what file_open() returned for path. */
enum status input_adopt(struct input **opened, const char *path, int fd, size_t capacity);
void input_close(struct input *input);

/* The window, once it holds this many bytes or all that are left. It may hold more. */
struct span input_peek(struct input *input, size_t bytes);
/* The same, but it holds fewer rather than wait for a stream. */
struct span input_peek_now(struct input *input, size_t bytes);
/* Drops bytes that the window holds. They stay in place until the next peek. */
void input_skip(struct input *input, size_t bytes);
void input_seek(struct input *input, uint64_t position);

/* Makes a stream that is still at its start seekable, by copying it to a scratch file. */
enum status input_make_seekable(struct input *input);

/* Makes path, or a copy of it if it is a stream, the file that "-" names from now on. */
enum status input_keep_as_stdin(const char *path);

/*
 * Puts in the place of a ring file, which is still at its start, the capture that it holds. Given
 * history, it takes only a window that was on its way, and sets that to a file of what followed.
 */
enum status input_unroll_ring(struct input *input, int *history);

/* Says that the input is of this kind, and what to do about it. */
enum status input_refuse(const struct input *input, const struct file_kind *kind);

#endif
