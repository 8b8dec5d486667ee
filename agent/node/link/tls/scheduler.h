/* SPDX-License-Identifier: MIT */
/* One connection carries one capture, so the recording and the spool's files take turns. */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_SCHEDULER_H
#define AUXTAP_AGENT_NODE_LINK_TLS_SCHEDULER_H

#include "agent/node/link/sink_io.h"

struct scheduler {
	struct sink_io *io;
	struct sender live, spooled;
	struct sender *sender; /* Whose turn it is. */
	bool has_file;
	bool progressed;   /* Something was acknowledged in this turn. */
	uint64_t seen_seq; /* The sender's oldest, when last looked at. */
	uint64_t began_ns;
};

void scheduler_init(struct scheduler *scheduler, struct sink_io *io);
/* Before and after each connection. */
void scheduler_begin(struct scheduler *scheduler);
void scheduler_end(struct scheduler *scheduler);

/* Whether frames have been acknowledged since the last call. */
bool scheduler_advanced(struct scheduler *scheduler);
/* The bytes in the recording's ring. */
uint64_t scheduler_live_backlog(const struct scheduler *scheduler);
/* Whether the connection should make way. */
bool scheduler_should_switch(const struct scheduler *scheduler);
/* Whether nothing is left, and nothing will come. */
bool scheduler_is_done(const struct scheduler *scheduler);
/* Leaves the spool's file where it is. Returns false if it is not its turn. */
bool scheduler_skip_file(struct scheduler *scheduler);

#endif
