// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/pending_limit.h"

#include <string.h>

#include "proto/base/crc32c.h"

struct pending_count *pending_add(struct pending_limit *limit, const char *host)
{
	struct pending_count *count =
		&limit->counts[crc32c(0, host, strlen(host)) % PENDING_BUCKETS];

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
