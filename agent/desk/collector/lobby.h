/* SPDX-License-Identifier: MIT */
/*
 * Counts, by address, the connections that have no capture yet, so that one machine cannot take
 * every place. Memory is fixed, so addresses that hash alike share a count.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_LOBBY_H
#define AUXTAP_AGENT_DESK_COLLECTOR_LOBBY_H

#include <stdatomic.h>
#include <stddef.h>

#define LOBBY_BENCHES 4096

struct lobby_bench {
	atomic_size_t taken;
};

struct lobby {
	size_t seats; /* On each bench. */
	struct lobby_bench benches[LOBBY_BENCHES];
};

/* NULL if the host has too many. For one thread only. */
struct lobby_bench *lobby_enter(struct lobby *lobby, const char *host);
/* Sets *bench to NULL, and does nothing if it is. */
void lobby_leave(struct lobby_bench **bench);

#endif
