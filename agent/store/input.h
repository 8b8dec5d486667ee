/* SPDX-License-Identifier: MIT */
/*
 * Reads a file or a pipe through a buffer. The first error is reported, and ends the input. All
 * inputs must be opened and closed by one thread.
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
	/* This is a scratch copy, so opening the name again would not give these bytes. */
	bool is_copy;
	bool ended;	     /* Nothing more can be read into the buffer. */
	uint64_t file_bytes; /* This is known only if the input is seekable. */
	uint64_t position;   /* This is the offset of the first unread byte. */
	/* This points into buffer, at held bytes that have not been skipped yet. */
	uint8_t *unread;
	size_t held;
	size_t capacity;
	uint8_t buffer[];
};

/* Opens path, which it borrows, or stdin for "-". The buffer holds up to capacity bytes. */
enum status input_open(struct input **opened, const char *path, size_t capacity);
/* Like input_open(), but takes over the descriptor or error that file_open() returned for path. */
enum status input_adopt(struct input **opened, const char *path, int fd, size_t capacity);
void input_close(struct input *input);

/*
 * Reads until this many bytes are buffered or the input ends. Returns all the unread bytes in the
 * buffer, which may be more than were asked for.
 */
struct span input_peek(struct input *input, size_t bytes);
/* Like input_peek(), but returns fewer bytes rather than wait for a pipe. */
struct span input_peek_now(struct input *input, size_t bytes);
/* Moves past bytes that are in the buffer. They stay valid until the next peek. */
void input_skip(struct input *input, size_t bytes);
/*
 * Moves past bytes of a file without reading them. It does so only if that leaves the buffer just
 * as a peek and a skip would, since what the buffer holds decides where records are cut into
 * pieces.
 */
bool input_skip_unread(struct input *input, size_t bytes);
void input_seek(struct input *input, uint64_t position);

/* Makes a pipe seekable by copying it to a scratch file. Nothing may have been skipped yet. */
enum status input_make_seekable(struct input *input);

/* Makes "-" name this file from now on. A pipe is first copied to a scratch file. */
enum status input_keep_as_stdin(const char *path);

/*
 * Replaces a ring file, of which nothing has been skipped yet, with the capture that it holds. If
 * history is not NULL and the ring holds a window that was still being delivered, the input becomes
 * that window alone, and *history becomes a descriptor for the frames that follow it.
 */
enum status input_unroll_ring(struct input *input, int *history);

/* Says that the input is of this kind, and what to do about it. */
enum status input_refuse(const struct input *input, const struct file_kind *kind);

#endif
