// SPDX-License-Identifier: MIT
#include "agent/desk/collector/trigger_socket.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "platform/fs/file.h"
#include "platform/net/socket.h"

#define REQUEST_NS	   (10 * NS_PER_S)
#define LONGEST_LINE_BYTES 512

enum {
	POLL_LISTENER,
	POLL_RECORDERS,
	POLL_CLIENT
};

static const char *const status_words[] = {
	[FIRING_FIRED] = "fired",
	[FIRING_BUSY] = "busy",
	[FIRING_NOT_ALLOWED] = "not allowed",
	[FIRING_TOO_OLD] = "too old",
	[FIRING_OUT_OF_REACH] = "out of reach",
};

void trigger_socket_open(struct trigger_socket *socket, const struct store *store,
			 struct recorders *recorders)
{
	socket->recorders = recorders;
	for (size_t i = 0; i < TRIGGER_CLIENTS; i++)
		socket->clients[i].fd = -1;
	unix_socket_path_in(socket->path, store->lock, STORE_SOCKET_NAME);
	socket->listener = unix_socket_listen(socket->path);
	if (socket->listener < 0)
		say("auxtap trigger --dir will not work, since the socket " STORE_SOCKET_NAME
		    " cannot be made in %s: %s",
		    store->root, error_text(socket->listener));
}

/* There must be room for LONGEST_LINE_BYTES. */
PRINTF_LIKE(2) static void put_line(struct trigger_client *client, const char *format, ...)
{
	char *line = client->output + client->output_bytes;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, LONGEST_LINE_BYTES, format, arguments);
	va_end(arguments);
	client->output_bytes += strlen(line);
}

static void obey(struct trigger_socket *socket, struct trigger_client *client)
{
	struct store_request request;
	const char *mistake = control_parse_store(&request, client->line);

	client->has_asked = true;
	if (!mistake && !recorders_fire(socket->recorders, &request, &client->firings))
		mistake = "the collector is out of memory";
	if (mistake) {
		put_line(client, "error\t%s\n", mistake);
		return;
	}
	put_line(client, "matched\t%zu\n", client->firings.count);
	say("asked to fire %s, which matches %zu flight recorder%s%s%s", request.glob,
	    client->firings.count, plural(client->firings.count), request.reason[0] ? ": " : "",
	    request.reason);
}

/* Returns whether the client stays. A request that is cut short fires nothing. */
static bool read_request(struct trigger_socket *socket, struct trigger_client *client)
{
	size_t room = sizeof(client->line) - 1 - client->line_bytes;
	ssize_t got = socket_read(client->fd, client->line + client->line_bytes, room);

	client->line_bytes += (size_t)MAX(got, 0);
	if (memchr(client->line, '\n', client->line_bytes) || (size_t)got == room)
		obey(socket, client);
	return client->has_asked ||
	       ((got > 0 || got == -EAGAIN) && clock_steady_ns() < client->deadline_ns);
}

static void report_ended(struct trigger_socket *socket, struct trigger_client *client)
{
	uint64_t now_ns = clock_steady_ns();

	for (size_t i = 0; i < client->firings.count; i++) {
		struct firing *firing = &client->firings.each[i];
		char id[CAPTURE_ID_TEXT_SIZE] = "";

		if (client->output_bytes + LONGEST_LINE_BYTES > sizeof(client->output))
			return;
		if (firing->is_reported || !recorders_has_ended(socket->recorders, firing, now_ns))
			continue;
		if (firing->status == FIRING_FIRED)
			capture_id_text(&firing->id, id);
		put_line(client, "%s\t%s\t%s\t%s%s%s\n", firing->account->name,
			 status_words[firing->status], id, firing->note ? firing->note : "",
			 firing->machine.text[0] ? "\t" : "", firing->machine.text);
		firing->is_reported = true;
		client->reported++;
	}
}

/* Returns whether the client stays. */
static bool write_answers(struct trigger_socket *socket, struct trigger_client *client)
{
	for (;;) {
		ssize_t put;

		if (client->sent_bytes == client->output_bytes) {
			client->sent_bytes = client->output_bytes = 0;
			report_ended(socket, client);
		}
		if (!client->output_bytes)
			return client->reported < client->firings.count;
		put = socket_write(client->fd, client->output + client->sent_bytes,
				   client->output_bytes - client->sent_bytes);
		if (put < 0)
			return put == -EAGAIN;
		client->sent_bytes += (size_t)put;
	}
}

static void close_client(struct trigger_socket *socket, struct trigger_client *client)
{
	recorders_release(socket->recorders, &client->firings);
	/* Closing a socket with unread input would reset it, and cost the client its answer. */
	socket_drain(client->fd);
	file_close(&client->fd);
}

static bool serve_client(struct trigger_socket *socket, struct trigger_client *client, short events)
{
	if (!client->has_asked && !read_request(socket, client))
		return false;
	return !client->has_asked ||
	       (!(events & (POLLHUP | POLLERR)) && write_answers(socket, client));
}

void trigger_socket_serve(struct trigger_socket *socket, const struct pollfd *polls)
{
	if (polls[POLL_RECORDERS].revents)
		wakeup_clear(socket->recorders->wakeup);
	for (size_t i = 0; i < TRIGGER_CLIENTS; i++) {
		struct trigger_client *client = &socket->clients[i];

		if (client->fd < 0 && polls[POLL_LISTENER].revents)
			*client =
				(struct trigger_client){ .fd = unix_socket_accept(socket->listener),
							 .deadline_ns =
								 clock_steady_ns() + REQUEST_NS };
		if (client->fd >= 0 &&
		    !serve_client(socket, client, polls[POLL_CLIENT + i].revents))
			close_client(socket, client);
	}
}

uint64_t trigger_socket_arm(const struct trigger_socket *socket, struct pollfd *polls)
{
	uint64_t deadline_ns = CLOCK_NEVER;

	polls[POLL_LISTENER] = (struct pollfd){ .fd = -1, .events = POLLIN };
	polls[POLL_RECORDERS] =
		(struct pollfd){ .fd = socket->recorders->wakeup, .events = POLLIN };
	for (size_t i = 0; i < TRIGGER_CLIENTS; i++) {
		const struct trigger_client *client = &socket->clients[i];

		polls[POLL_CLIENT + i] = (struct pollfd){ .fd = client->fd };
		if (!client->has_asked)
			polls[POLL_CLIENT + i].events = POLLIN;
		else if (client->output_bytes)
			polls[POLL_CLIENT + i].events = POLLOUT;
		/* While every place is taken, new clients wait in the kernel's queue. */
		if (client->fd < 0)
			polls[POLL_LISTENER].fd = socket->listener;
		else
			deadline_ns = clock_steady_ns() + NS_PER_S;
	}
	return deadline_ns;
}

void trigger_socket_close(struct trigger_socket *socket)
{
	for (size_t i = 0; i < TRIGGER_CLIENTS; i++)
		if (socket->clients[i].fd >= 0)
			close_client(socket, &socket->clients[i]);
	if (socket->listener >= 0)
		path_remove(socket->path);
	file_close(&socket->listener);
}
