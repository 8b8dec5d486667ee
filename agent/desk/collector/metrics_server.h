/* SPDX-License-Identifier: MIT */
/* The thread behind --metrics: plain HTTP, one request to a connection. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_METRICS_SERVER_H
#define AUXTAP_AGENT_DESK_COLLECTOR_METRICS_SERVER_H

#include "agent/desk/collector/storage/inventory.h"
#include "platform/process/thread.h"

#define METRICS_SERVER_CLIENTS 32
#define REQUEST_SIZE	       4096

struct metrics_server_client {
	int fd;
	uint64_t since_ns;
	size_t received, sent, answer_bytes;
	uint8_t *answer; /* NULL until the request is whole. */
	char request[REQUEST_SIZE];
};

/* Set the first two fields, and zero the rest. */
struct metrics_server {
	const struct inventory *inventory;
	int listener;
	int wakeup;
	struct thread thread;
	struct metrics_server_client clients[METRICS_SERVER_CLIENTS];
};

int metrics_server_start(struct metrics_server *metrics_server);
/* Does nothing for one that has not started. */
void metrics_server_stop(struct metrics_server *metrics_server);

#endif
