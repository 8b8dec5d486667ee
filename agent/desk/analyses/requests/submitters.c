// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/requests/submitters.h"

struct submitter submitter_of(const struct event_item *item)
{
	struct submitter submitter = { 0 };

	if (!(item->fields & PERF_SAMPLE_TID) || !item->sample.tid ||
	    item->sample.tid == UINT32_MAX || tracepoint_in_interrupt(item))
		return submitter;
	submitter.tid = item->sample.tid;
	submitter.is_selected = item->selected;
	text_copy(submitter.task, sizeof(submitter.task), item->task ? item->task : "");
	return submitter;
}

void submitters_remember(struct submitters *submitters, struct submission submission)
{
	submitters->waiting[request_key_hash(&submission.key, SUBMISSION_BITS)] = submission;
}

struct submitter submitters_take(struct submitters *submitters, const struct request_key *key,
				 uint32_t epoch, const struct event_item *item)
{
	struct submission *waiting = &submitters->waiting[request_key_hash(key, SUBMISSION_BITS)];
	struct submitter issuer = submitter_of(item);

	if (waiting->epoch == epoch && request_keys_equal(&waiting->key, key)) {
		waiting->epoch = 0;
		return waiting->submitter;
	}
	/* A worker that runs a queue does so for others. */
	if (starts_with(issuer.task, "kworker/"))
		return (struct submitter){ 0 };
	return issuer;
}
