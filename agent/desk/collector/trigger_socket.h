/* SPDX-License-Identifier: MIT */
/*
 * The socket in the store, through which auxtap trigger --dir reaches the collector. It takes the
 * requests of proto/exchange/control.h, in the thread that accepts connections, and never waits.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_TRIGGER_SOCKET_H
#define AUXTAP_AGENT_DESK_COLLECTOR_TRIGGER_SOCKET_H

#include "agent/desk/collector/connection/recorders.h"
#include "agent/desk/collector/storage/store.h"
#include "platform/net/unix_socket.h"
#include "platform/process/wait.h"

#define TRIGGER_CLIENTS 8
#define TRIGGER_POLLS	(2 + TRIGGER_CLIENTS) /* Each is a descriptor. */

struct trigger_client {
	int fd;
	uint64_t deadline_ns; /* For its request. */
	bool has_asked;
	size_t line_bytes;
	char line[STORE_LINE_SIZE];
	struct firings firings;
	size_t reported; /* Of the firings. */
	size_t sent_bytes, output_bytes;
	char output[16 * KIB];
};

struct trigger_socket {
	struct recorders *recorders;
	int listener;
	char path[UNIX_SOCKET_PATH_SIZE];
	struct trigger_client clients[TRIGGER_CLIENTS];
};

/* For a store that is locked. If it cannot listen it says so, and every other call does nothing. */
void trigger_socket_open(struct trigger_socket *socket, const struct store *store,
			 struct recorders *recorders);
/* Fills in TRIGGER_POLLS entries. Returns when to serve even if none becomes ready. */
uint64_t trigger_socket_arm(const struct trigger_socket *socket, struct pollfd *polls);
void trigger_socket_serve(struct trigger_socket *socket, const struct pollfd *polls);
void trigger_socket_close(struct trigger_socket *socket);

#endif
