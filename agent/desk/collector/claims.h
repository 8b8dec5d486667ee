/* SPDX-License-Identifier: MIT */
/*
 * One writer for each capture's folder. A session that claims it sends NEWS_REPLACED to the earlier
 * ones, and gets NEWS_CLAIM_GRANTED once they have all dropped theirs.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CLAIMS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CLAIMS_H

#include "agent/desk/collector/mailbox.h"

#define CLAIM_BUCKETS 1024

struct claim {
	const char *agent;
	const char *capture; /* NULL unless the claim is made. */
	struct mail *mail;
	struct claim *next;
};

struct claims {
	struct lock lock;
	size_t max_per_agent;
	struct claim *buckets[CLAIM_BUCKETS]; /* By agent, and each oldest first. */
};

/* Returns false, and makes none, if it would be one capture too many for the agent. */
bool claim_make(struct claims *claims, struct claim *claim, const char *agent, const char *capture,
		struct mail *mail);
/* No more news comes of it. Does nothing if it is not made. */
void claim_drop(struct claims *claims, struct claim *claim);

#endif
