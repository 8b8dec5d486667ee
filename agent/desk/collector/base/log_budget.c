// SPDX-License-Identifier: MIT
#include "agent/desk/collector/base/log_budget.h"

#include <inttypes.h>

#include "agent/base/message.h"
#include "agent/desk/collector/base/name_hash.h"
#include "platform/base/clock.h"
#include "proto/base/text.h"

#define MINUTE_NS (60 * NS_PER_S)

bool log_allows(struct log_budget *budget, const char *who)
{
	struct log_bucket *bucket = &budget->buckets[name_hash(who) % LOG_BUCKETS];
	uint64_t now_ns = clock_steady_ns(), left_out = 0, earlier;

	lock_take(&budget->lock);
	if (now_ns >= bucket->renewal_ns) {
		left_out = bucket->lines - MIN(bucket->lines, budget->lines_a_minute);
		*bucket = (struct log_bucket){ .renewal_ns = now_ns + MINUTE_NS };
	}
	earlier = bucket->lines++;
	lock_give(&budget->lock);
	if (left_out)
		say("%s: %" PRIu64 " lines were left out", who, left_out);
	if (earlier == budget->lines_a_minute)
		say("%s: over %u lines in a minute; the rest are left out", who,
		    budget->lines_a_minute);
	return earlier < budget->lines_a_minute;
}
