/* SPDX-License-Identifier: MIT */
/*
 * A connection is pending until it has a capture or is on standby. This limits them by address, so
 * that one machine cannot use up all connections. Memory is fixed, so addresses that hash alike
 * share a count.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_PENDING_LIMIT_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_PENDING_LIMIT_H

#include <stdatomic.h>
#include <stddef.h>

#define PENDING_BUCKETS 4096

struct pending_count {
	atomic_size_t connections;
};

struct pending_limit {
	size_t max_per_host;
	struct pending_count counts[PENDING_BUCKETS];
};

/* Counts one more, or returns NULL if the host has too many. For one thread only. */
struct pending_count *pending_add(struct pending_limit *limit, const char *host);
/* Counts one fewer and sets *count to NULL. Does nothing if it is NULL already. */
void pending_remove(struct pending_count **count);

#endif
