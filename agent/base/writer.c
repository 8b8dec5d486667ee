// SPDX-License-Identifier: MIT
#include "agent/base/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/fs/file.h"
#include "proto/base/text.h"

#define STDOUT_BUFFER_BYTES ((size_t)64 << 10)

static struct writer output;

struct writer writer_over(int fd, void *buffer, size_t capacity)
{
	return (struct writer){ .fd = fd, .buffer = buffer, .capacity = capacity };
}

struct writer *standard_output(void)
{
	static uint8_t spare[KIB];

	/* On the heap, so that a recording, which prints nothing, does not pay for it. */
	if (!output.buffer)
		output = writer_over(FD_STDOUT, malloc(STDOUT_BUFFER_BYTES), STDOUT_BUFFER_BYTES);
	if (!output.buffer)
		output = writer_over(FD_STDOUT, spare, sizeof(spare));
	return &output;
}

int standard_output_flush(void)
{
	return writer_flush(&output);
}

static void pass_on(struct writer *writer, const void *data, size_t bytes)
{
	if (!writer->error && writer->fd >= 0)
		writer->error = file_write(writer->fd, data, bytes);
}

int writer_flush(struct writer *writer)
{
	pass_on(writer, writer->buffer, writer->buffered);
	writer->buffered = 0;
	return writer->error;
}

void write_bytes(struct writer *writer, const void *data, size_t bytes)
{
	writer->position += bytes;
	if (bytes > writer->capacity - writer->buffered)
		writer_flush(writer);
	if (writer->error || !bytes)
		return;
	if (bytes >= writer->capacity) {
		pass_on(writer, data, bytes);
		return;
	}
	memcpy(writer->buffer + writer->buffered, data, bytes);
	writer->buffered += bytes;
}

void write_string(struct writer *writer, const char *text)
{
	write_bytes(writer, text, strlen(text));
}

void write_format(struct writer *writer, const char *format, ...)
{
	while (!writer->error) {
		size_t room = writer->capacity - writer->buffered, length;
		va_list arguments;

		va_start(arguments, format);
		length = (size_t)vsnprintf((char *)writer->buffer + writer->buffered, room, format,
					   arguments);
		va_end(arguments);
		if (length < room) {
			writer->buffered += length;
			writer->position += length;
			return;
		}
		if (writer->buffered)
			writer_flush(writer);
		else
			writer->error = -EMSGSIZE;
	}
}

void write_spaces(struct writer *writer, size_t count)
{
	static const char spaces[] = "                ";

	for (size_t part; (part = MIN(count, sizeof(spaces) - 1)); count -= part)
		write_bytes(writer, spaces, part);
}

const char *write_plain_start(struct writer *writer, const char *text)
{
	char *at = (char *)writer->buffer + writer->buffered;
	const char *end = at + (writer->capacity - writer->buffered);

	while (at < end && *text >= ' ' && *text <= '~' && *text != '"' && *text != '\\' &&
	       *text != '<')
		*at++ = *text++;
	writer_advance(writer, at);
	return text;
}

void write_printable(struct writer *writer, const char *text, size_t width)
{
	size_t columns = 0;

	while (*text) {
		size_t length = printable_length(text);

		if (length)
			write_bytes(writer, text, length);
		else
			write_format(writer, "\\x%02x", (uint8_t)*text);
		columns += length ? 1 : strlen("\\xHH");
		text += MAX(length, 1);
	}
	write_spaces(writer, width - MIN(columns, width));
}
