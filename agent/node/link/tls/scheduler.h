/* SPDX-License-Identifier: MIT */
/*
 * One connection carries one capture, so the live capture and the spool's files share the link in
 * time slices. The scheduler chooses which sender gets the next connection.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_SCHEDULER_H
#define AUXTAP_AGENT_NODE_LINK_TLS_SCHEDULER_H

#include "agent/node/link/sink_io.h"

struct scheduler {
	struct sink_io *io;
	struct sender live, spooled;
	struct sender *sender; /* The one that has the current time slice. */
	bool has_file;
	bool progressed;   /* Something was acknowledged in this time slice. */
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
/* Whether the connection should end, so that the other sender gets one. */
bool scheduler_should_switch(const struct scheduler *scheduler);
/* Whether nothing is left, and nothing will come. */
bool scheduler_is_done(const struct scheduler *scheduler);
/* Gives up on the spool's file, which stays. Returns false if the live capture is being sent. */
bool scheduler_skip_file(struct scheduler *scheduler);

#endif
