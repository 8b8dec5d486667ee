// SPDX-License-Identifier: MIT
#include "agent/node/session/control_client.h"

#include <errno.h>
#include <stdio.h>

#include "platform/net/unix_socket.h"

enum status control_ask(struct control_connection *connection, const char *path, const char *verb,
			const char *label, const char *text)
{
	char *line = connection->line;
	int error;

	*connection = (struct control_connection){ .path = path, .fd = -1 };
	if (strlen(text) >= CONTROL_TEXT_SIZE)
		return misuse("%s: got %zu bytes, expected at most %d", label, strlen(text),
			      CONTROL_TEXT_SIZE - 1);
	snprintf(line, sizeof(connection->line), "%s %s\n", verb, text);
	control_make_one_line(line);
	connection->fd = unix_socket_connect(path);
	error = connection->fd < 0 ? connection->fd
				   : file_write(connection->fd, line, strlen(line));
	if (!error)
		return STATUS_OK;
	say("cannot reach a recorder at %s: %s", path, error_text(error));
	if (error == -EACCES)
		hint("the socket is open only to the user who started the recorder");
	else
		hint("is auxtap record running with --socket %s?", path);
	return STATUS_FAILED;
}

const char *control_expect(struct control_connection *connection, const char *word)
{
	char *line = connection->line, *rest;
	size_t length = 0;

	/* Byte by byte, since a copy may follow the line. */
	while (length < sizeof(connection->line) - 1 &&
	       file_read(connection->fd, line + length, 1) == 1 && line[length] != '\n')
		length++;
	line[length] = '\0';
	rest = line + strcspn(line, " ");
	if (*rest)
		*rest++ = '\0';
	if (!strcmp(line, word))
		return rest;
	if (!strcmp(line, "busy"))
		say("%s is busy: a window is open already, and the trigger is counted in it",
		    connection->path);
	else if (!strcmp(line, "error"))
		say("%s: %s", connection->path, rest);
	else if (length)
		say("%s is no recorder's socket: it answers \"%s\"", connection->path, line);
	else
		say("the recorder at %s ended before it answered", connection->path);
	return NULL;
}

enum status control_take_copy(struct control_connection *connection, struct writer *out)
{
	const char *size = control_expect(connection, "copy");
	uint8_t buffer[16 * KIB];
	uint64_t left = 0;
	ssize_t got = 1;

	if (!size)
		return STATUS_FAILED;
	parse_number(size, &left);
	for (; left && got > 0; left -= (uint64_t)MAX(got, 0)) {
		got = file_read(connection->fd, buffer, (size_t)MIN(left, sizeof(buffer)));
		write_bytes(out, buffer, (size_t)MAX(got, 0));
	}
	return left ? fail("the recorder at %s broke off the copy", connection->path) : STATUS_OK;
}
