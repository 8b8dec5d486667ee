/* SPDX-License-Identifier: MIT */
/*
 * Pairs requests with their results, never across a gap. An issue opens a request, which is then in
 * flight until one of these closes it:
 *   completed   its result comes
 *   reissued    it is requeued, or soon issued again
 *   unfinished  it is overdue, or its task starts another, and a result would have been recorded
 *   untracked   the same where a result may have gone unrecorded, or the table needs its place
 *   cut         samples are lost
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUEST_PAIRING_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUEST_PAIRING_H

#include "agent/desk/analyses/requests/submitters.h"
#include "agent/desk/base/tally.h"
#include "agent/desk/bus/i2c_transaction.h"

#define REQUEST_MAX_DEVICES 256
#define REQUEST_SET_BITS    12
#define REQUEST_WAYS	    16

struct open_request {
	struct request_key key;
	uint64_t time_ns;
	uint32_t epoch; /* It is open while this equals the table's epoch. */
	uint16_t device;
	uint8_t operation; /* enum request_operation */
	bool selected;
	struct submitter submitter;
};

/* Start from all zeros. It is large: keep it off the stack. */
struct requests {
	const struct capture *capture;
	struct findings *findings;
	/* This gets each selected request once, whatever its outcome. */
	request_handler *on_end;
	void *context;

	struct tally rows; /* Each row's index leads to its device. */
	struct request_device devices[REQUEST_MAX_DEVICES + 1];
	/* Every result was recorded, so a missing one means that there was none. */
	bool sees_results[REQUEST_KINDS];
	bool has_phase[REQUEST_KINDS][REQUEST_PHASES]; /* An event for it was recorded. */
	bool out_of_order; /* The caller sets it. A result may then have come before its request. */
	bool by_task;	   /* The caller sets it if tasks are selected. */
	bool ends_early;   /* The caller sets it for a slice that the whole outlasts. */
	uint32_t epoch;	   /* A loss raises it, so that nothing from before is paired. */
	uint64_t loss_until_ns;
	struct open_request open[1 << REQUEST_SET_BITS][REQUEST_WAYS];
	bool is_set_used[1 << REQUEST_SET_BITS]; /* Since the last loss. It keeps a loss cheap. */
	struct submitters submitters;
};

extern const struct finding_kind timeout_finding, failed_request_finding,
	unfinished_request_finding;

/* Those that return a bool return false if memory runs out. Free it in any case. */
bool requests_init(struct requests *requests, const struct capture *capture,
		   struct findings *findings);
void requests_free(struct requests *requests);

/* Whether the pairs can be believed: every result was recorded, and they came in order. */
static inline bool requests_are_trusted(const struct requests *requests, size_t kind)
{
	return requests->sees_results[kind] && !requests->out_of_order;
}

/* Call it for each event of the capture. */
void requests_expect(struct requests *requests, struct request_role role, bool sees_every_hit);
/* Takes samples whether they are selected or not: a request counts if its issue is. */
bool requests_take(struct requests *requests, struct request_role role,
		   const struct event_item *item);
/* Issues and ends it in one go. */
bool requests_take_transaction(struct requests *requests,
			       const struct i2c_transaction *transaction);
/* Returns whether the line became a finding. */
bool requests_take_log_line(struct requests *requests, const struct event_item *item);
void requests_cut(struct requests *requests, uint64_t since_ns, uint64_t until_ns);
void requests_finish(struct requests *requests, uint64_t end_ns);

#endif
