// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/drain_order.h"

#include "agent/node/source/perf/drain.h"
#include "platform/base/clock.h"

#define NAMES_STEP_NS (2 * NS_PER_MS)

enum buffer_role {
	ROLE_DATA, /* Also the buffer of a trigger such as silence, whose hits do not fire it. */
	ROLE_HITS,
	ROLE_NAMES,
};

static enum buffer_role role_of(const struct drain *drain, const struct buffer *buffer)
{
	if (buffer->owner && buffer->owner == drain->plan->sideband)
		return ROLE_NAMES;
	return buffer->handles->event->fires_trigger ? ROLE_HITS : ROLE_DATA;
}

/* Returns the buffer of this role with the oldest record, and its time; or NULL and CLOCK_NEVER. */
static struct buffer *find_oldest(const struct drain *drain, enum buffer_role role,
				  uint64_t *oldest_ns)
{
	struct buffer *oldest = NULL;

	*oldest_ns = CLOCK_NEVER;
	for_each_buffer(buffer, drain->set) {
		uint64_t time_ns = role_of(drain, buffer) == role
					   ? buffer_oldest_ns(buffer, drain->scratch)
					   : CLOCK_NEVER;

		if (time_ns < *oldest_ns) {
			*oldest_ns = time_ns;
			oldest = buffer;
		}
	}
	return oldest;
}

static void drain_role(const struct drain *drain, enum buffer_role role, uint64_t until_ns)
{
	for_each_buffer(buffer, drain->set) {
		if (role_of(drain, buffer) != role)
			continue;
		if (buffer->tracer)
			buffer_drain(buffer, drain->recorder, drain->scratch);
		else
			buffer_drain_until(buffer, drain->recorder, drain->scratch, until_ns);
	}
}

/*
 * The names come after the samples, which tell whose names matter. All CPUs go in step, since a
 * task that began on one and ended on another counts as alive, and takes room, until both are
 * drained.
 */
static void drain_names(const struct drain *drain, uint64_t until_ns)
{
	uint64_t oldest_ns, latest_ns = recorder_now(drain->recorder);
	uint64_t done_ns = 0;

	while (done_ns < MIN(latest_ns, until_ns) && find_oldest(drain, ROLE_NAMES, &oldest_ns)) {
		done_ns = MIN(MAX(oldest_ns, done_ns) + NAMES_STEP_NS, until_ns);
		drain_role(drain, ROLE_NAMES, done_ns);
	}
}

uint64_t drain_next_trigger_ns(const struct drain *drain)
{
	uint64_t time_ns;

	find_oldest(drain, ROLE_HITS, &time_ns);
	return time_ns;
}

void drain_in_order(const struct drain *drain, uint64_t until_ns)
{
	uint64_t hit_ns;
	struct buffer *hit = find_oldest(drain, ROLE_HITS, &hit_ns);

	if (hit && hit_ns <= until_ns) {
		drain_role(drain, ROLE_DATA, hit_ns);
		buffer_drain_until(hit, drain->recorder, drain->scratch, hit_ns);
		drain_role(drain, ROLE_HITS, until_ns);
	}
	drain_role(drain, ROLE_DATA, until_ns);
	drain_names(drain, until_ns);
}
