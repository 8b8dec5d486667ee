// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/pending_limit.h"

#include "agent/desk/collector/base/name_hash.h"

struct pending_count *pending_add(struct pending_limit *limit, const char *host)
{
	struct pending_count *count = &limit->counts[name_hash(host) % PENDING_BUCKETS];

	if (count->connections >= limit->max_per_host)
		return NULL;
	count->connections++;
	return count;
}

void pending_remove(struct pending_count **count)
{
	if (*count)
		(*count)->connections--;
	*count = NULL;
}
