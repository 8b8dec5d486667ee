/* SPDX-License-Identifier: MIT */
/* One thread's share of the sessions. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_LOOP_H
#define AUXTAP_AGENT_DESK_COLLECTOR_LOOP_H

#include <stdatomic.h>

#include "agent/desk/collector/session.h"

struct loop {
	struct thread thread;
	int poller;
	struct mailbox mailbox;
	struct session *sessions;
	struct session *first_in_line, *last_in_line; /* For a step of their handshakes. */
	atomic_size_t session_count; /* With those that are still in the mailbox. */
	atomic_bool stopping;
	uint8_t scratch[SESSION_SCRATCH_BYTES];
};

/* loop must be zeroed. */
int loop_start(struct loop *loop);
/* Hands over a session that was made with this loop's mailbox. */
void loop_adopt(struct loop *loop, struct session *session);
/* Makes the loop end its sessions, and then itself. */
void loop_stop(struct loop *loop);
/* Follows every start, also a failed one. */
void loop_join(struct loop *loop);

#endif
