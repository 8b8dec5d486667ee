/* SPDX-License-Identifier: MIT */
/* Looks for the triggers in the pieces on their way to the ring, and keeps the tasks' names. */
#ifndef AUXTAP_AGENT_FLIGHT_LOOKOUT_H
#define AUXTAP_AGENT_FLIGHT_LOOKOUT_H

#include "agent/description.h"
#include "agent/flight/trigger.h"
#include "agent/piece.h"
#include "proto/task_book.h"

struct lookout {
	struct trigger *triggers;
	void (*fire)(void *context, const char *what, uint64_t time_ns);
	void *context;

	struct watched_id *ids;
	size_t id_count;
	struct task_book book;
};

/* For a lookout with its triggers set, and its book if that is in a file. Close it either way. */
enum status lookout_open(struct lookout *lookout, const struct description *description,
			 size_t book_bytes);
void lookout_close(struct lookout *lookout);

/* Silences count from here. */
void lookout_start(struct lookout *lookout, uint64_t now_ns);
/* Hits that a full buffer has lost may be as late as now_ns, so they are no silence. */
void lookout_see(struct lookout *lookout, const struct piece *piece, uint64_t now_ns);
/* Fires the silences that had run out when the buffers were last drained. Returns the next end. */
uint64_t lookout_check_silence(struct lookout *lookout, uint64_t drained_ns);

#endif
