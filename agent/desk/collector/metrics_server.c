// SPDX-License-Identifier: MIT
#include "agent/desk/collector/metrics_server.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/collector/metrics.h"
#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "platform/net/socket.h"
#include "platform/process/wait.h"

#define PATIENCE_NS   (10 * NS_PER_S)
#define HEADING_BYTES 256
#define SPARE_BYTES   (4 * KIB)
#define PAUSE_NS      (100 * NS_PER_MS)

enum {
	WAKEUP,
	LISTENER,
	FIRST_CLIENT
};

static void drop(struct metrics_server_client *client)
{
	file_close(&client->fd);
	free(client->answer);
	client->answer = NULL;
	client->received = client->sent = 0;
}

static bool asks_for(const char *target, const char *path)
{
	return starts_with(target, path) && strchr(" ?", target[strlen(path)]);
}

/* Returns the status line. */
static const char *write_body(struct writer *out, const char *request,
			      const struct inventory *inventory)
{
	const char *target = strchrnul(request, ' ') + 1,
		   *trouble = metrics_unhealthy_reason(inventory);

	if (!starts_with(request, "GET ") && !starts_with(request, "HEAD "))
		return "405 Method Not Allowed\r\nAllow: GET, HEAD";
	if (asks_for(target, "/metrics")) {
		metrics_write(out, inventory);
		return "200 OK";
	}
	if (asks_for(target, "/health") || asks_for(target, "/healthz")) {
		write_format(out, "%s\n", trouble ? trouble : "ok");
		return trouble ? "503 Service Unavailable" : "200 OK";
	}
	write_string(out, "There is /metrics, and /health.\n");
	return "404 Not Found";
}

/*
 * The body goes first, after room for the heading that gives its length. One that did not fit has
 * been measured, and is written again with room to spare.
 */
static bool prepare_answer(struct metrics_server_client *client, const struct inventory *inventory)
{
	struct writer out = { 0 };
	char heading[HEADING_BYTES];
	const char *status;
	size_t length;

	do {
		size_t capacity = (size_t)out.position + SPARE_BYTES;

		free(client->answer);
		client->answer = malloc(HEADING_BYTES + capacity);
		if (!client->answer)
			return false;
		out = writer_over(-1, client->answer + HEADING_BYTES, capacity);
		status = write_body(&out, client->request, inventory);
	} while (out.position > out.buffered);
	length = (size_t)snprintf(heading, sizeof(heading),
				  "HTTP/1.1 %s\r\nContent-Type: text/plain; version=0.0.4\r\n"
				  "Content-Length: %zu\r\nConnection: close\r\n\r\n",
				  status, out.buffered);
	client->sent = HEADING_BYTES - length;
	memcpy(client->answer + client->sent, heading, length);
	client->answer_bytes =
		HEADING_BYTES + (starts_with(client->request, "HEAD ") ? 0 : out.buffered);
	return true;
}

/* Returns whether to keep the connection. */
static bool serve_client(struct metrics_server_client *client, const struct inventory *inventory)
{
	ssize_t moved;

	if (!client->answer) {
		moved = socket_read(client->fd, client->request + client->received,
				    REQUEST_SIZE - 1 - client->received);
		if (moved <= 0)
			return moved == -EAGAIN;
		client->received += (size_t)moved;
		client->request[client->received] = '\0';
		if (!strstr(client->request, "\r\n\r\n") && !strstr(client->request, "\n\n") &&
		    client->received < REQUEST_SIZE - 1)
			return true;
		if (!prepare_answer(client, inventory))
			return false;
	}
	if (client->sent == client->answer_bytes)
		return socket_drain(client->fd);
	moved = socket_write(client->fd, client->answer + client->sent,
			     client->answer_bytes - client->sent);
	client->sent += moved > 0 ? (size_t)moved : 0;
	if (client->sent == client->answer_bytes)
		socket_end_writing(client->fd);
	return moved > 0 || moved == -EAGAIN;
}

/*
 * When all slots are taken the oldest client is closed, so that idle connections cannot keep a
 * health check out.
 */
static int admit(struct metrics_server *metrics_server)
{
	struct metrics_server_client *place = metrics_server->clients;
	struct address peer;
	int fd = socket_accept(metrics_server->listener, &peer);

	if (fd < 0)
		return fd;
	for (size_t i = 0; i < METRICS_SERVER_CLIENTS && place->fd >= 0; i++)
		if (metrics_server->clients[i].fd < 0 ||
		    metrics_server->clients[i].since_ns < place->since_ns)
			place = &metrics_server->clients[i];
	drop(place);
	place->fd = fd;
	place->since_ns = clock_steady_ns();
	return 0;
}

/* Returns when the first of them runs out of time. */
static uint64_t watch_clients(const struct metrics_server *metrics_server, struct pollfd *fds)
{
	uint64_t deadline_ns = CLOCK_NEVER;

	for (size_t i = 0; i < METRICS_SERVER_CLIENTS; i++) {
		const struct metrics_server_client *client = &metrics_server->clients[i];
		bool writes = client->answer && client->sent < client->answer_bytes;

		fds[i] = (struct pollfd){ client->fd, writes ? POLLOUT : POLLIN, 0 };
		if (client->fd >= 0)
			deadline_ns = MIN(deadline_ns, client->since_ns + PATIENCE_NS);
	}
	return deadline_ns;
}

static void serve(void *argument)
{
	struct metrics_server *metrics_server = argument;
	struct pollfd fds[FIRST_CLIENT + METRICS_SERVER_CLIENTS] = {
		[WAKEUP] = { metrics_server->wakeup, POLLIN, 0 },
		[LISTENER] = { metrics_server->listener, POLLIN, 0 }
	};

	while (!fds[WAKEUP].revents) {
		wait_for(fds, ARRAY_SIZE(fds), watch_clients(metrics_server, fds + FIRST_CLIENT));
		for (size_t i = 0; i < METRICS_SERVER_CLIENTS; i++) {
			struct metrics_server_client *client = &metrics_server->clients[i];

			if (clock_steady_ns() >= client->since_ns + PATIENCE_NS ||
			    (fds[FIRST_CLIENT + i].revents &&
			     !serve_client(client, metrics_server->inventory)))
				drop(client);
		}
		if (fds[LISTENER].revents && admit(metrics_server))
			wait_for(fds, 1, clock_steady_ns() + PAUSE_NS);
	}
}

int metrics_server_start(struct metrics_server *metrics_server)
{
	for (size_t i = 0; i < METRICS_SERVER_CLIENTS; i++)
		metrics_server->clients[i].fd = -1;
	metrics_server->wakeup = wakeup_open();
	return metrics_server->wakeup < 0
		       ? metrics_server->wakeup
		       : thread_start(&metrics_server->thread, serve, metrics_server);
}

void metrics_server_stop(struct metrics_server *metrics_server)
{
	if (!metrics_server->thread.stack)
		return;
	wakeup_send(metrics_server->wakeup);
	thread_join(&metrics_server->thread);
	for (size_t i = 0; i < METRICS_SERVER_CLIENTS; i++)
		drop(&metrics_server->clients[i]);
	file_close(&metrics_server->wakeup);
}
