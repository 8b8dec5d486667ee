/* SPDX-License-Identifier: MIT */
/* Keeps a peer from flooding the log. Memory is fixed, so names that hash alike share a budget. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_BASE_LOG_BUDGET_H
#define AUXTAP_AGENT_DESK_COLLECTOR_BASE_LOG_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#include "platform/base/lock.h"

#define LOG_BUCKETS 1024

struct log_bucket {
	uint64_t renewal_ns;
	uint64_t lines; /* Asked for since the last renewal. */
};

struct log_budget {
	struct lock lock;
	unsigned int lines_a_minute;
	struct log_bucket buckets[LOG_BUCKETS];
};

/* Whether a line about `who` may be logged now. It logs a count of the lines that it denied. */
bool log_allows(struct log_budget *budget, const char *who);

#endif
