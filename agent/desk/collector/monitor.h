/* SPDX-License-Identifier: MIT */
/* The thread behind --metrics: plain HTTP, one request to a connection. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_MONITOR_H
#define AUXTAP_AGENT_DESK_COLLECTOR_MONITOR_H

#include "agent/desk/collector/inventory.h"
#include "platform/process/thread.h"

#define MONITOR_CLIENTS 32
#define REQUEST_SIZE	4096

struct monitor_client {
	int fd;
	uint64_t since_ns;
	size_t received, sent, answer_bytes;
	uint8_t *answer; /* NULL until the request is whole. */
	char request[REQUEST_SIZE];
};

/* Start with the first two set. */
struct monitor {
	const struct inventory *inventory;
	int listener;
	int wakeup;
	struct thread thread;
	struct monitor_client clients[MONITOR_CLIENTS];
};

int monitor_start(struct monitor *monitor);
/* Does nothing for one that has not started. */
void monitor_stop(struct monitor *monitor);

#endif
