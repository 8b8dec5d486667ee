/* SPDX-License-Identifier: MIT */
/* An event loop: one thread that serves its share of the connections. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_LOOP_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_LOOP_H

#include <stdatomic.h>

#include "agent/desk/collector/connection/connection.h"

struct loop {
	struct thread thread;
	int poller;
	struct mailbox mailbox;
	struct connection *connections;
	/* The queue of those that wait for the next step of their TLS handshake. */
	struct connection *first_queued, *last_queued;
	uint64_t wake_ns;		/* No connection has an earlier one. */
	atomic_size_t connection_count; /* Including those still in the mailbox. */
	atomic_bool stopping;
	uint8_t scratch[CONNECTION_SCRATCH_BYTES];
};

/* loop must be zeroed. */
int loop_start(struct loop *loop);
/* Hands over a connection that was made with this loop's mailbox. */
void loop_adopt(struct loop *loop, struct connection *connection);
/* Makes the loop end its connections, and then itself. */
void loop_stop(struct loop *loop);
/* Call it after every start, even a failed one. */
void loop_join(struct loop *loop);

#endif
