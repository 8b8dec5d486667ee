// SPDX-License-Identifier: MIT
#include "agent/node/link/console/resend.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "platform/fs/file.h"

#define SILENCE_NS   (60 * NS_PER_S)
#define REQUEST_SIZE 4096
#define CTRL_C	     '\003' /* A raw port passes it on as it is. */

/* Reads one byte at a time, because what follows the last request is meant for the shell. */
static int read_char(struct sink_io *io, int fd)
{
	uint64_t deadline_ns = clock_steady_ns() + SILENCE_NS;
	ssize_t got = -EAGAIN;
	uint8_t c = 0;

	while (got == -EAGAIN && !sink_io_must_stop(io) && clock_steady_ns() < deadline_ns)
		if (sink_io_wait(io, fd, POLLIN, deadline_ns))
			got = file_read_some(fd, &c, 1);
	return got == 1 ? c : CTRL_C;
}

/* Returns false when no more will come. A line that is too long comes back empty. */
static bool read_line(struct sink_io *io, int fd, char line[REQUEST_SIZE])
{
	size_t length = 0;
	int c;

	while ((c = read_char(io, fd)) != '\n' && c != '\r' && c != CTRL_C)
		if (c && length < REQUEST_SIZE)
			line[length++] = (char)c;
	line[length % REQUEST_SIZE] = '\0';
	return c != CTRL_C;
}

static bool is_list(const char *text)
{
	uint64_t first, last;

	do {
		if (take_range(&text, &first, &last))
			return false;
	} while (*text);
	return true;
}

static int print_list(struct printer *printer, const char *list)
{
	uint64_t first, last;
	int error = 0;

	while (!error && !take_range(&list, &first, &last))
		for (; !error && first <= last && first < printer->lines; first++)
			error = printer_print_again(printer, (uint32_t)first);
	return error;
}

int resend_serve(struct printer *printer, int fd)
{
	char line[REQUEST_SIZE], tag[sizeof("ffffffff ")];
	const char *request =
		line + snprintf(tag, sizeof(tag), PRINTER_TAG_FORMAT " ", printer->encoder.tag);
	int error = 0;

	while (!error && read_line(printer->io, fd, line)) {
		if (!starts_with(line, tag))
			continue;
		if (!strcmp(request, "done"))
			break;
		if (!strcmp(request, "?") || is_list(request)) {
			error = print_list(printer, request);
			error = error ? error : printer_print_end(printer);
		}
	}
	return error == -ECANCELED ? 0 : error;
}
