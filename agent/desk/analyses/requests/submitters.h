/* SPDX-License-Identifier: MIT */
/*
 * Who asked for a request? A queue's requests are often issued by a worker or an interrupt, so the
 * task that submitted one is remembered until then.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_SUBMITTERS_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_SUBMITTERS_H

#include "agent/desk/analyses/requests/timed_request.h"

#define SUBMISSION_BITS 16

/* Start from all zeros. It is large. Of two keys with one hash, only the later is remembered. */
struct submitters {
	struct submission {
		struct request_key key;
		struct submitter submitter;
		uint32_t epoch; /* That of the pairing, so that none is remembered across a loss. */
	} waiting[1 << SUBMISSION_BITS];
};

/* The task of a sample, unless the sample is of an interrupt that merely came while that ran. */
struct submitter submitter_of(const struct event_item *item);

void submitters_remember(struct submitters *submitters, struct submission submission);
/* For the sample that issues a request. This forgets the submission. */
struct submitter submitters_take(struct submitters *submitters, const struct request_key *key,
				 uint32_t epoch, const struct event_item *item);

#endif
