/* SPDX-License-Identifier: MIT */
/* Keeps a peer from flooding the log. Memory is fixed, so names that hash alike share a budget. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_LOG_BUDGET_H
#define AUXTAP_AGENT_DESK_COLLECTOR_LOG_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#include "platform/base/lock.h"

#define LOG_ACCOUNTS 1024

struct log_account {
	uint64_t renewal_ns;
	uint64_t lines; /* Asked for since the last renewal. */
};

struct log_budget {
	struct lock lock;
	unsigned int lines_a_minute;
	struct log_account accounts[LOG_ACCOUNTS];
};

/* Whether a line about who may be said now. It says itself that some are left out, and how many. */
bool log_allows(struct log_budget *budget, const char *who);

#endif
