/* SPDX-License-Identifier: MIT */
/* Buffered output to a descriptor. The first error sticks, so callers check once, at the end. */
#ifndef AUXTAP_AGENT_BASE_WRITER_H
#define AUXTAP_AGENT_BASE_WRITER_H

#include "agent/base/message.h"

struct writer {
	int fd;
	int error;
	uint64_t position; /* Bytes accepted so far. */
	uint8_t *buffer;
	size_t capacity, buffered;
};

/* Borrows buffer. One write_format() must fit in it. With fd -1 it only counts the bytes. */
struct writer writer_over(int fd, void *buffer, size_t capacity);
/* The one writer of stdout. main() flushes it, and reports its error. */
struct writer *standard_output(void);
int standard_output_flush(void);

void write_bytes(struct writer *writer, const void *data, size_t bytes);
void write_string(struct writer *writer, const char *text);
void write_format(struct writer *writer, const char *format, ...) PRINTF_LIKE(2);
void write_spaces(struct writer *writer, size_t count);
/* For foreign text: spells out control characters, and pads with spaces to width. */
void write_printable(struct writer *writer, const char *text, size_t width);
/* Returns the writer's error. */
int writer_flush(struct writer *writer);

/*
 * Writes text as far as it is ASCII that no format of ours escapes, and returns the rest. It is
 * for short texts by the million, where calling memcpy() costs more than the copy.
 */
const char *write_plain_start(struct writer *writer, const char *text);

/* Lends room for this many bytes, at most its capacity, until writer_advance() names their end. */
static inline char *writer_reserve(struct writer *writer, size_t bytes)
{
	if (bytes > writer->capacity - writer->buffered)
		writer_flush(writer);
	return (char *)writer->buffer + writer->buffered;
}

static inline void writer_advance(struct writer *writer, const char *end)
{
	size_t bytes = (size_t)(end - (char *)writer->buffer) - writer->buffered;

	writer->buffered += bytes;
	writer->position += bytes;
}

#endif
