/* SPDX-License-Identifier: MIT */
/* Pairs requests with their results, never across a gap. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_EVENTS_REQUESTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_EVENTS_REQUESTS_H

#include "agent/desk/analyses/events/request_step.h"
#include "agent/desk/analyses/events/tally.h"
#include "agent/desk/analyses/findings.h"
#include "agent/desk/base/distribution.h"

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
	const char *name; /* Until the rows are sorted. */
};

struct open_request {
	struct request_key key;
	uint64_t time_ns;
	uint32_t epoch; /* It is open while this is that of the table. */
	uint16_t device;
	bool selected;
};

/* Start from all zeros. It is large: keep it off the stack. */
struct requests {
	struct findings *findings;
	struct tally rows; /* Each row's index leads to its device. */
	struct request_device devices[REQUEST_MAX_DEVICES + 1];
	bool sees_results[REQUEST_KINDS]; /* All of them, so that a missing one means something. */
	bool sees_requeues;
	bool out_of_order; /* The caller sets it. A result may then have come before its request. */
	uint32_t epoch;
	uint64_t blind_until_ns;
	struct open_request open[1 << REQUEST_SET_BITS][REQUEST_WAYS];
};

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
