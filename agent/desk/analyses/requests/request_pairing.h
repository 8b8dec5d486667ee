/* SPDX-License-Identifier: MIT */
/*
 * Pairs requests with their results, never across a gap. An issue opens a request, which is then in
 * flight until one of these closes it:
 *   completed   its result comes
 *   reissued    it is requeued, or soon issued again
 *   unfinished  it is overdue, or its bus starts another, and a result would have been recorded
 *   untracked   the same where a result may have gone unrecorded, or the table needs its place
 *   cut         samples are lost
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUEST_PAIRING_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUEST_PAIRING_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/analyses/requests/request_kind.h"
#include "agent/desk/base/distribution.h"
#include "agent/desk/base/tally.h"

#define REQUEST_MAX_DEVICES 256
#define REQUEST_SET_BITS    12
#define REQUEST_WAYS	    16

/* Each request that is issued ends in one of the counts from COMPLETED to UNTRACKED. */
enum request_count {
	REQUESTS_ISSUED,
	REQUESTS_COMPLETED,
	REQUESTS_UNFINISHED,
	REQUESTS_IN_FLIGHT,
	REQUESTS_CUT,
	REQUESTS_REISSUED,
	REQUESTS_UNTRACKED,
	REQUESTS_FAILED,
	REQUESTS_TIMED_OUT,
	REQUESTS_UNMATCHED,
	REQUESTS_MOST_IN_FLIGHT,
	REQUEST_COUNTS,
};

struct request_device {
	uint64_t counts[REQUEST_COUNTS];
	struct distribution latency_ns;
	uint64_t slowest_good_ns;
	const char *name; /* It is valid until the rows are sorted. */
};

struct open_request {
	struct request_key key;
	uint64_t time_ns;
	uint32_t epoch; /* It is open while this equals the table's epoch. */
	uint16_t device;
	bool selected;
};

/* Start from all zeros. It is large: keep it off the stack. */
struct requests {
	struct findings *findings;
	struct tally rows; /* Each row's index leads to its device. */
	struct request_device devices[REQUEST_MAX_DEVICES + 1];
	/* Every result was recorded, so a missing one means that there was none. */
	bool sees_results[REQUEST_KINDS];
	bool sees_requeues[REQUEST_KINDS];
	bool out_of_order; /* The caller sets it. A result may then have come before its request. */
	uint32_t epoch;	   /* A loss raises it, which closes all open requests at once. */
	uint64_t loss_until_ns;
	struct open_request open[1 << REQUEST_SET_BITS][REQUEST_WAYS];
};

extern const struct finding_kind timeout_finding, failed_request_finding,
	unfinished_request_finding;

/* Those that return a bool return false if memory runs out. Free it in any case. */
bool requests_init(struct requests *requests, struct findings *findings);
void requests_free(struct requests *requests);

/* Call it for each event of the capture. */
void requests_expect(struct requests *requests, struct request_role role, bool sees_every_hit);
/* Takes samples whether they are selected or not: a request counts if its issue is. */
bool requests_take(struct requests *requests, struct request_role role,
		   const struct event_item *item);
void requests_take_log_line(struct requests *requests, const struct event_item *item);
void requests_cut(struct requests *requests, uint64_t until_ns);
void requests_finish(struct requests *requests, uint64_t end_ns);

#endif
