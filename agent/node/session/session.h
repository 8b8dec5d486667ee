/* SPDX-License-Identifier: MIT */
/* The capture thread: runs one source into the ring, from the first event to the last frame. */
#ifndef AUXTAP_AGENT_NODE_SESSION_SESSION_H
#define AUXTAP_AGENT_NODE_SESSION_SESSION_H

#include "agent/node/link/link.h"
#include "agent/node/session/flight.h"
#include "agent/node/source/source.h"
#include "agent/store/description.h"
#include "platform/process/child.h"

/* The caller opens the link, the child and the source, and fills in the description. */
struct session {
	size_t ring_bytes;
	const char *ring_path;		      /* NULL for a ring in memory only. */
	uint64_t duration_ns;		      /* 0 for no limit. */
	char *const *command;		      /* NULL for none. */
	const struct flight_settings *flight; /* NULL unless it is a flight recorder. */
	struct user user;
	bool has_id;	   /* The caller has set identity.id, and the run follows from it. */
	char subject[160]; /* What is being recorded, for the opening message. */

	struct link *link;
	struct child child;
	struct source source;
	struct description description;
	struct identity identity;
};

enum status session_run(struct session *session);
/*
 * In its place for --dry-run, with a link that was opened as a rehearsal: makes the checks of a
 * run's start, but takes no ring and enables nothing.
 */
enum status session_rehearse(struct session *session);
/* Closes whatever of the above is open. */
void session_close(struct session *session);

#endif
