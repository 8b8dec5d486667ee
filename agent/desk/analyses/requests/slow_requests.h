/* SPDX-License-Identifier: MIT */
/*
 * The slowest requests. They are kept until the end, because only then is a device's usual time
 * known, against which they are judged.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_SLOW_REQUESTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_SLOW_REQUESTS_H

#include "agent/desk/analyses/requests/timed_request.h"

#define SLOW_REQUESTS_KEPT 16384

/* Start from all zeros. It is large: keep it off the stack. */
struct slow_requests {
	size_t count;
	uint64_t least_ns; /* One that took less can no longer be among the slowest. */
	uint64_t unjudged; /* These may have been slow, but too many others were slower. */
	struct timed_request kept[2 * SLOW_REQUESTS_KEPT];
};

extern const struct finding_kind slow_request_finding;

void slow_requests_take(struct slow_requests *slow, const struct timed_request *request);
/* Sorts them, slowest first, and notes findings for the kinds whose pairs can be trusted. */
void slow_requests_finish(struct slow_requests *slow, const bool is_trusted[REQUEST_KINDS],
			  struct findings *findings);

void slow_requests_write_text(const struct slow_requests *slow, struct writer *out);
void slow_requests_write_json(const struct slow_requests *slow, struct json *json,
			      size_t most_rows);

#endif
