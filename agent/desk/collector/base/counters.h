/* SPDX-License-Identifier: MIT */
/* What the collector counts besides the agents' accounts. Any thread may add. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_BASE_COUNTERS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_BASE_COUNTERS_H

#include <stdatomic.h>

#include "proto/exchange/wire.h"

#define DELAY_BUCKETS 14 /* Up to 1 ms, up to 2 ms and so on. The last has no bound. */

struct delays {
	_Atomic uint64_t buckets[DELAY_BUCKETS], total_ns;
};

struct counters {
	_Atomic uint64_t refusals[REFUSAL_CODES], failed_handshakes, over_pending_limit;
	_Atomic uint64_t sealed_files, deleted_files, shipped_files, shipping_failures;
	struct delays syncs, acknowledgements;
	_Atomic uint64_t own_expiry_s, ca_expiry_s; /* Of the certificates that were last loaded. */
	atomic_size_t connections;
	size_t max_connections;
	atomic_bool stopping;
};

static inline uint64_t delay_bound_ns(size_t bucket)
{
	return NS_PER_MS << bucket;
}

static inline void delays_add(struct delays *delays, uint64_t ns)
{
	size_t bucket = 0;

	while (bucket < DELAY_BUCKETS - 1 && ns > delay_bound_ns(bucket))
		bucket++;
	delays->buckets[bucket]++;
	delays->total_ns += ns;
}

#endif
