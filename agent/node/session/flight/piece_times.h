/* SPDX-License-Identifier: MIT */
/* When the records or the log lines of a live piece happened. */
#ifndef AUXTAP_AGENT_NODE_SESSION_FLIGHT_PIECE_TIMES_H
#define AUXTAP_AGENT_NODE_SESSION_FLIGHT_PIECE_TIMES_H

#include "agent/store/piece.h"

struct piece_times {
	uint64_t newest_ns, oldest_ns;
	uint64_t within_limit; /* How many are no later than the limit. */
};

struct piece_times piece_times(const struct piece *piece, uint64_t limit_ns);

#endif
