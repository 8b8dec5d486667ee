// SPDX-License-Identifier: MIT
#include "agent/desk/collector/monitor.h"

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
#define PAUSE_NS      (100 * NS_PER_MS)

enum {
	BELL,
	LISTENER,
	FIRST_CLIENT
};

static void drop(struct monitor_client *client)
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
			      const struct inventory *inventory, const struct account *newest)
{
	const char *target = strchrnul(request, ' ') + 1, *trouble = metrics_trouble(inventory);

	if (!starts_with(request, "GET ") && !starts_with(request, "HEAD "))
		return "405 Method Not Allowed\r\nAllow: GET, HEAD";
	if (asks_for(target, "/metrics")) {
		metrics_write(out, inventory, newest);
		return "200 OK";
	}
	if (asks_for(target, "/health") || asks_for(target, "/healthz")) {
		write_format(out, "%s\n", trouble ? trouble : "ok");
		return trouble ? "503 Service Unavailable" : "200 OK";
	}
	write_string(out, "There is /metrics, and /health.\n");
	return "404 Not Found";
}

/* The body goes first, after room for the heading that gives its length. */
static bool prepare_answer(struct monitor_client *client, const struct inventory *inventory)
{
	const struct account *newest =
		strstr(client->request, " /metrics") ? inventory->accounts->newest : NULL;
	size_t capacity = metrics_bound(newest), length;
	char heading[HEADING_BYTES];
	const char *status;
	struct writer out;

	client->answer = malloc(HEADING_BYTES + capacity);
	if (!client->answer)
		return false;
	out = writer_over(-1, client->answer + HEADING_BYTES, capacity);
	status = write_body(&out, client->request, inventory, newest);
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
static bool serve_client(struct monitor_client *client, const struct inventory *inventory)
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

/* The oldest gives way, so that idle connections cannot keep a health check out. */
static int admit(struct monitor *monitor)
{
	struct monitor_client *place = monitor->clients;
	struct address peer;
	int fd = socket_accept(monitor->listener, &peer);

	if (fd < 0)
		return fd;
	for (size_t i = 0; i < MONITOR_CLIENTS && place->fd >= 0; i++)
		if (monitor->clients[i].fd < 0 || monitor->clients[i].since_ns < place->since_ns)
			place = &monitor->clients[i];
	drop(place);
	place->fd = fd;
	place->since_ns = clock_steady_ns();
	return 0;
}

/* Returns when the first of them runs out of time. */
static uint64_t watch_clients(const struct monitor *monitor, struct pollfd *fds)
{
	uint64_t deadline_ns = CLOCK_NEVER;

	for (size_t i = 0; i < MONITOR_CLIENTS; i++) {
		const struct monitor_client *client = &monitor->clients[i];
		bool writes = client->answer && client->sent < client->answer_bytes;

		fds[i] = (struct pollfd){ client->fd, writes ? POLLOUT : POLLIN, 0 };
		if (client->fd >= 0)
			deadline_ns = MIN(deadline_ns, client->since_ns + PATIENCE_NS);
	}
	return deadline_ns;
}

static void serve(void *argument)
{
	struct monitor *monitor = argument;
	struct pollfd fds[FIRST_CLIENT + MONITOR_CLIENTS] = {
		[BELL] = { monitor->wakeup, POLLIN, 0 },
		[LISTENER] = { monitor->listener, POLLIN, 0 }
	};

	while (!fds[BELL].revents) {
		wait_for(fds, ARRAY_SIZE(fds), watch_clients(monitor, fds + FIRST_CLIENT));
		for (size_t i = 0; i < MONITOR_CLIENTS; i++) {
			struct monitor_client *client = &monitor->clients[i];

			if (clock_steady_ns() >= client->since_ns + PATIENCE_NS ||
			    (fds[FIRST_CLIENT + i].revents &&
			     !serve_client(client, monitor->inventory)))
				drop(client);
		}
		if (fds[LISTENER].revents && admit(monitor))
			wait_for(fds, 1, clock_steady_ns() + PAUSE_NS);
	}
}

int monitor_start(struct monitor *monitor)
{
	for (size_t i = 0; i < MONITOR_CLIENTS; i++)
		monitor->clients[i].fd = -1;
	monitor->wakeup = wakeup_open();
	return monitor->wakeup < 0 ? monitor->wakeup
				   : thread_start(&monitor->thread, serve, monitor);
}

void monitor_stop(struct monitor *monitor)
{
	if (!monitor->thread.stack)
		return;
	wakeup_send(monitor->wakeup);
	thread_join(&monitor->thread);
	for (size_t i = 0; i < MONITOR_CLIENTS; i++)
		drop(&monitor->clients[i]);
	file_close(&monitor->wakeup);
}
