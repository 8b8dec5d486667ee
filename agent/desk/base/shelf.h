/* SPDX-License-Identifier: MIT */
/* Queues of bytes that share one stash, so that any number of them takes one descriptor. */
#ifndef AUXTAP_AGENT_DESK_BASE_SHELF_H
#define AUXTAP_AGENT_DESK_BASE_SHELF_H

#include "agent/base/writer.h"
#include "agent/desk/base/stash.h"

/* Start both from all zeros but stash.memory_bytes. */
struct shelf {
	struct stash stash;
	uint64_t queued_bytes;
};

struct shelf_queue {
	uint64_t first, last; /* Where its chunks start. */
	uint64_t bytes;
};

void shelf_put(struct shelf *shelf, struct shelf_queue *queue, struct span data);
/* Writes out the whole queue, and empties it. */
void shelf_drain(struct shelf *shelf, struct shelf_queue *queue, struct writer *out);

#endif
