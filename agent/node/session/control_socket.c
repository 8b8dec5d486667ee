// SPDX-License-Identifier: MIT
#include "agent/node/session/control_socket.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "platform/fs/file.h"
#include "platform/net/socket.h"
#include "platform/net/unix_socket.h"

#define TRIGGER_NAME "socket"
/*
 * For the whole of a request, and for the whole of a copy, which keeps new history out of the ring.
 */
#define CLIENT_TIME_NS	(10 * NS_PER_S)
#define ACCEPT_PAUSE_NS NS_PER_S

#define for_each_client(client, control)                         \
	for (struct control_client *client = (control)->clients; \
	     (client) < (control)->clients + CONTROL_MAX_CLIENTS; (client)++)

static enum status refuse(const char *path, int error)
{
	return fail("--socket: cannot listen on %s: %s", path,
		    error == -EADDRINUSE     ? "another program does; give each recorder its own"
		    : error == -EEXIST	     ? "it exists, and is no socket"
		    : error == -ENAMETOOLONG ? "a socket's path has at most 107 bytes"
					     : error_text(error));
}

enum status control_check(const char *path)
{
	int error = path ? unix_socket_check(path) : 0;

	return error ? refuse(path, error) : STATUS_OK;
}

enum status control_open(struct control_socket *control, const char *path)
{
	if (!path)
		return STATUS_OK;
	control->listener = unix_socket_listen(path);
	return control->listener < 0 ? refuse(path, control->listener) : STATUS_OK;
}

static void close_client(struct control_client *client)
{
	file_close(&client->fd);
	client->state = CLIENT_NONE;
}

/* A socket that holds nothing else always has room for these few lines. */
static void answer(const struct control_client *client, const char *word, const char *text)
{
	char line[CONTROL_LINE_SIZE];

	snprintf(line, sizeof(line), "%s%s%s\n", word, text[0] ? " " : "", text);
	socket_write(client->fd, line, strlen(line));
}

static void answer_last(struct control_client *client, const char *word, const char *text)
{
	answer(client, word, text);
	/* Closing a socket with unread input would reset it, and cost the client this answer. */
	socket_drain(client->fd);
	close_client(client);
}

static void obey(struct control_socket *control, struct control_client *client, uint64_t drained_ns)
{
	struct run *run = control->run;
	struct control_request request;
	const char *mistake = control_parse(&request, client->line);
	struct cause cause = { TRIGGER_NAME, request.text, .time_ns = drained_ns,
			       .ignores_holdoff = true };
	char id_text[CAPTURE_ID_TEXT_SIZE];
	struct capture_id id;

	if (mistake) {
		answer_last(client, "error", mistake);
	} else if (request.verb == CONTROL_MARK) {
		if (recorder_note(&run->recorder, (struct note){ NOTE_MARK, drained_ns, 0 },
				  request.text))
			answer_last(client, "marked", "");
		else
			answer_last(client, "error",
				    "the ring is full, so the mark is not recorded");
	} else if (!control->mode->fire) {
		answer_last(client, "error", "this recorder has no --flight, and so no triggers");
	} else if (!control->mode->fire(run, &cause, &id)) {
		answer_last(client, "busy", "");
	} else {
		capture_id_text(&id, id_text);
		answer(client, "fired", id_text);
		client->window = run->windows.offered + 1;
		client->most_bytes = request.most_bytes ? request.most_bytes : UINT64_MAX;
		client->state = request.verb == CONTROL_COPY ? CLIENT_WAITING : CLIENT_UNSAFE;
	}
}

/* A request ends at a line's end, or where the client ends its side. */
static void read_request(struct control_socket *control, struct control_client *client,
			 uint64_t drained_ns)
{
	size_t room = sizeof(client->line) - 1 - client->line_bytes;
	ssize_t got = socket_read(client->fd, client->line + client->line_bytes, room);

	client->line_bytes += (size_t)MAX(got, 0);
	if (memchr(client->line, '\n', client->line_bytes) || (size_t)got == room ||
	    (!got && client->line_bytes))
		obey(control, client, drained_ns);
	else if (!got || (got < 0 && got != -EAGAIN))
		close_client(client);
	else if (clock_steady_ns() >= client->deadline_ns)
		answer_last(client, "error", "no whole request came within 10 s");
}

void control_read(struct control_socket *control, const struct pollfd *polls, uint64_t drained_ns)
{
	bool accepts = polls[0].revents;

	for_each_client(client, control) {
		int fd =
			accepts && !client->state ? unix_socket_accept(control->listener) : -EAGAIN;

		/* With no descriptor or memory for a client, the listener would stay readable. */
		if (fd < 0 && fd != -EAGAIN)
			control->listen_at_ns = clock_steady_ns() + ACCEPT_PAUSE_NS;
		if (fd >= 0)
			*client = (struct control_client){ CLIENT_READING, fd,
							   .deadline_ns = clock_steady_ns() +
									  CLIENT_TIME_NS };
		else if (client->state > CLIENT_READING &&
			 polls[1 + (client - control->clients)].revents & (POLLHUP | POLLERR))
			close_client(client);
		/*
		 * A new client is read only after the next drain, so that the ring has all that
		 * happened before its request.
		 */
		else if (client->state == CLIENT_READING)
			read_request(control, client, drained_ns);
	}
}

/* A copy that has to be cut keeps the description and the newest frames. */
static void start_copy(struct run *run, struct control_client *client)
{
	struct span description = run->delivery.description;
	struct frame_header header;
	char text[128];
	uint64_t at = run->windows.at, end = run->windows.end;

	while (description.bytes + (end - at) > client->most_bytes && at < end &&
	       !frame_ring_header(&run->recorder.ring, at, &header))
		at += frame_bytes(&header);
	if (at == end) {
		snprintf(text, sizeof(text),
			 "the window's description alone takes %s, so there is no copy",
			 size_text(description.bytes).text);
		answer_last(client, "error", text);
		return;
	}
	snprintf(text, sizeof(text), "%" PRIu64, description.bytes + (end - at));
	answer(client, "copy", text);
	client->state = CLIENT_COPYING;
	client->description = description;
	client->at = at;
	client->deadline_ns = clock_steady_ns() + CLIENT_TIME_NS;
}

static void copy_some(const struct run *run, struct control_client *client)
{
	ssize_t put = 0;

	while (put >= 0 && client->at < run->windows.end) {
		struct span *description = &client->description;
		struct span part = description->bytes
					   ? *description
					   : frame_ring_peek(&run->recorder.ring, client->at,
							     run->windows.end);

		put = socket_write(client->fd, part.data, part.bytes);
		if (put > 0 && description->bytes)
			*description = (struct span){ part.data + put, part.bytes - (size_t)put };
		else if (put > 0)
			client->at += (size_t)put;
	}
	if (put >= 0)
		client->state = CLIENT_UNSAFE;
	else if (put != -EAGAIN || clock_steady_ns() >= client->deadline_ns)
		close_client(client);
}

/* The end of a copy may have filled the socket, so this last line may have to wait. */
static bool tell_safe(const struct control_client *client)
{
	return socket_write(client->fd, "safe\n", strlen("safe\n")) != -EAGAIN;
}

bool control_write(struct control_socket *control)
{
	struct window_progress *windows = &control->run->windows;
	bool was_pinned = windows->pinned;

	windows->pinned = false;
	for_each_client(client, control) {
		if (client->state == CLIENT_WAITING && client->window == windows->offered)
			start_copy(control->run, client);
		if (client->state == CLIENT_COPYING)
			copy_some(control->run, client);
		if (client->state == CLIENT_UNSAFE && client->window <= windows->safe &&
		    tell_safe(client))
			close_client(client);
		windows->pinned |= client->state == CLIENT_COPYING;
	}
	return was_pinned && !windows->pinned;
}

uint64_t control_arm(const struct control_socket *control, struct pollfd *polls)
{
	bool listens = clock_steady_ns() >= control->listen_at_ns;
	uint64_t deadline_ns = listens ? CLOCK_NEVER : control->listen_at_ns;

	polls[0] = (struct pollfd){ .fd = -1, .events = POLLIN };
	for (size_t i = 0; i < CONTROL_MAX_CLIENTS; i++) {
		const struct control_client *client = &control->clients[i];
		bool is_owed = client->state == CLIENT_UNSAFE &&
			       client->window <= control->run->windows.safe;

		polls[1 + i] = (struct pollfd){ .fd = client->state ? client->fd : -1 };
		if (client->state == CLIENT_READING)
			polls[1 + i].events = POLLIN;
		else if (client->state == CLIENT_COPYING || is_owed)
			polls[1 + i].events = POLLOUT;
		if (client->state == CLIENT_READING || client->state == CLIENT_COPYING)
			deadline_ns = MIN(deadline_ns, client->deadline_ns);
		/* While every place is taken, new clients wait in the kernel's queue. */
		if (!client->state && listens)
			polls[0].fd = control->listener;
	}
	return deadline_ns;
}

void control_finish_copy(struct control_socket *control)
{
	control_write(control);
	for_each_client(client, control) {
		while (client->state == CLIENT_COPYING) {
			wait_for(&(struct pollfd){ .fd = client->fd, .events = POLLOUT }, 1,
				 client->deadline_ns);
			control_write(control);
		}
	}
}

void control_close(struct control_socket *control)
{
	for_each_client(client, control) {
		if (client->state == CLIENT_UNSAFE &&
		    client->window <= control->run->windows.safe) {
			wait_for(&(struct pollfd){ .fd = client->fd, .events = POLLOUT }, 1,
				 client->deadline_ns);
			answer_last(client, "safe", "");
		} else if (client->state) {
			answer_last(client, "error",
				    client->state == CLIENT_READING
					    ? "the recorder has ended"
					    : "the recorder ended before the window was safe");
		}
	}
	file_close(&control->listener);
}
