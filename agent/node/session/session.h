/* SPDX-License-Identifier: MIT */
/* The capture thread: runs the sources into the ring, from the first event to the last frame. */
#ifndef AUXTAP_AGENT_NODE_SESSION_SESSION_H
#define AUXTAP_AGENT_NODE_SESSION_SESSION_H

#include "agent/node/link/link.h"
#include "agent/node/source/sources.h"
#include "platform/process/child.h"

#define WORKERS_BY_DEFAULT UINT64_MAX

/* The caller opens the link, the child and the sources. */
struct session {
	size_t ring_bytes;
	uint64_t workers;		      /* How many, or WORKERS_BY_DEFAULT. */
	const char *ring_path;		      /* NULL for a ring in memory only. */
	const char *socket_path;	      /* NULL for none. */
	uint64_t duration_ns;		      /* 0 for no limit. */
	char *const *command;		      /* NULL for none. */
	const struct flight_settings *flight; /* NULL unless it is a flight recorder. */
	struct user user;
	bool has_id;	   /* The caller has set identity.id, and the run follows from it. */
	char subject[160]; /* What is being recorded, for the opening message. */

	const struct plan *plan; /* Of the sources, or NULL for a replay. */
	struct link *link;
	struct child child;
	struct sources sources;
	struct description description;
	struct identity identity;
};

/* Opens the sources of a plan, or of a replay if that is NULL. */
enum status session_open_sources(struct session *session, struct plan *plan,
				 const struct replay_settings *replay);
enum status session_run(struct session *session);
/* For a dry run: refuses what session_run() would, records nothing, and closes the link. */
enum status session_check(struct session *session);
/* The memory that the session would map for a plan, besides the ring and the link's. */
enum status session_estimate(const struct session *session, struct plan *plan,
			     struct source_cost *cost);
/* Closes whatever of the above is open. */
void session_close(struct session *session);

#endif
