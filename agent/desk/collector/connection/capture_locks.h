/* SPDX-License-Identifier: MIT */
/*
 * Gives each capture's folder one writer at a time. When a connection requests the lock, those that
 * asked earlier get MAIL_REPLACED. It gets MAIL_LOCK_GRANTED once they have all released theirs.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_CAPTURE_LOCKS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_CAPTURE_LOCKS_H

#include "agent/desk/collector/connection/mailbox.h"

#define CAPTURE_LOCK_BUCKETS 1024

struct capture_lock {
	const char *agent;
	const char *capture; /* NULL unless the lock is requested or held. */
	struct mail *mail;
	struct capture_lock *next;
};

struct capture_locks {
	struct lock lock;
	size_t max_per_agent;
	struct capture_lock *buckets[CAPTURE_LOCK_BUCKETS]; /* By agent, oldest first. */
};

/* Returns false, and requests nothing, if the agent has max_per_agent captures already. */
bool capture_lock_request(struct capture_locks *capture_locks, struct capture_lock *capture_lock,
			  const char *agent, const char *capture, struct mail *mail);
/* No mail about the lock is posted afterwards. Does nothing if it was not requested. */
void capture_lock_release(struct capture_locks *capture_locks, struct capture_lock *capture_lock);

#endif
