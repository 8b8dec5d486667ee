/* SPDX-License-Identifier: MIT */
/* Looks for the triggers in the pieces on their way to the ring, and keeps the tasks' names. */
#ifndef AUXTAP_AGENT_NODE_SESSION_TRIGGER_MATCHER_H
#define AUXTAP_AGENT_NODE_SESSION_TRIGGER_MATCHER_H

#include "agent/node/plan/trigger.h"
#include "agent/store/description.h"
#include "agent/store/piece.h"
#include "proto/perf/task_records.h"

struct trigger_matcher {
	struct trigger *triggers;
	void (*fire)(void *context, const char *what, uint64_t time_ns);
	void *context;

	struct watched_id *ids;
	size_t id_count;
	struct task_records book;
};

/* For a matcher with its triggers set, and its book if that is in a file. Close it either way. */
enum status trigger_matcher_open(struct trigger_matcher *matcher,
				 const struct description *description, size_t book_bytes);
void trigger_matcher_close(struct trigger_matcher *matcher);

/* Silences count from here. */
void trigger_matcher_start(struct trigger_matcher *matcher, uint64_t now_ns);
/* Hits that a full buffer has lost may be as late as now_ns, so they are no silence. */
void trigger_matcher_see(struct trigger_matcher *matcher, const struct piece *piece,
			 uint64_t now_ns);
/* Fires the silences that had run out when the buffers were last drained. Returns the next end. */
uint64_t trigger_matcher_check_silence(struct trigger_matcher *matcher, uint64_t drained_ns);

#endif
