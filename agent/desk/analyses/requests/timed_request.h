/* SPDX-License-Identifier: MIT */
/* One request and the time that it took, and how a finding speaks of it. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_TIMED_REQUEST_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_TIMED_REQUEST_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/analyses/requests/request_kind.h"
#include "agent/desk/base/distribution.h"
#include "proto/base/text.h"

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
	char id[DEVICE_NAME_SIZE]; /* As the events have it: "254:0", "nvme0n1" or "4-0010". */
	struct short_text disk;	   /* "vda", or empty. */
	uint64_t counts[REQUEST_COUNTS];
	struct distribution latency_ns;
	struct operation_totals {
		uint64_t issued;
		struct distribution latency_ns;
	} operations[REQUEST_OPERATIONS];
	uint64_t slowest_good_ns;
};

/* The task that asked for a request. Its tid is 0 if the events do not show one. */
struct submitter {
	uint32_t tid;
	char task[TASK_NAME_SIZE]; /* Or empty. */
	bool is_selected;	   /* The sample in which it asked was selected. */
};

struct timed_request {
	struct request_key key;
	struct request_device *device;
	struct submitter submitter;
	enum request_operation operation;
	uint64_t time_ns, duration_ns; /* From its issue. */
	enum request_count outcome;    /* Unless it completed, it took at least that long. */
	bool has_failed;	       /* It has a finding as failed, timed out or unfinished. */
};

/* failure is empty unless the request had a bad result. */
typedef void request_handler(void *context, const struct timed_request *request,
			     const char *failure);

static inline const char *request_device_name(const struct request_device *device)
{
	return device->disk.text[0] ? device->disk.text : device->id;
}

/*
 * Notes the finding "KIND REQUEST on DEVICE HAPPENED; issued by TASK". Those of one device with the
 * same cause are repeats.
 */
void request_note_finding(struct findings *findings, const struct finding_kind *kind,
			  const struct timed_request *request, uint64_t time_ns, const char *cause,
			  const char *happened);

#endif
