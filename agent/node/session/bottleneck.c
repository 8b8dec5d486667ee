// SPDX-License-Identifier: MIT
#include "agent/node/session/bottleneck.h"

#include "platform/base/clock.h"
#include "proto/base/text.h"

/*
 * The time spent is read this often. A gap is blamed on the CPU by the last two periods alone, so
 * that an earlier calm does not hide a busy spell.
 */
#define READING_NS (100 * NS_PER_MS)
/* A busy recorder sleeps for less than this fraction of the time. */
#define SLEEP_SHARE 4
/* A recorder that had the CPU for less than this fraction was not busy, but kept from running. */
#define CPU_SHARE 16

static struct time_spent read_time_spent(const struct bottleneck *bottleneck)
{
	return (struct time_spent){ clock_steady_ns(), bottleneck->slept_ns, clock_cpu_ns() };
}

void bottleneck_start(struct bottleneck *bottleneck)
{
	bottleneck->older = bottleneck->newer = read_time_spent(bottleneck);
}

static bool has_been_busy(const struct bottleneck *bottleneck)
{
	struct time_spent then = bottleneck->older, now = read_time_spent(bottleneck);
	uint64_t wall_ns = now.wall_ns - then.wall_ns;

	return now.slept_ns - then.slept_ns < wall_ns / SLEEP_SHARE &&
	       now.cpu_ns - then.cpu_ns > wall_ns / CPU_SHARE;
}

void bottleneck_watch(struct bottleneck *bottleneck, const struct recorder *recorder,
		      const struct link *link)
{
	if (!recorder_has_room(recorder))
		bottleneck->sightings[link_limit(link)]++;
	if (recorder->totals.gaps != bottleneck->gaps)
		bottleneck->capture_was_busy |= has_been_busy(bottleneck);
	bottleneck->gaps = recorder->totals.gaps;
	if (clock_steady_ns() - bottleneck->newer.wall_ns >= READING_NS) {
		bottleneck->older = bottleneck->newer;
		bottleneck->newer = read_time_spent(bottleneck);
	}
}

uint32_t bottleneck_limits(const struct bottleneck *bottleneck)
{
	enum limit most_seen = LIMIT_UNKNOWN;

	for (enum limit limit = 0; limit < LIMITS; limit++)
		if (bottleneck->sightings[limit] > bottleneck->sightings[most_seen])
			most_seen = limit;
	return 1u << most_seen | (bottleneck->capture_was_busy ? 1u << LIMIT_COMPRESSION : 0);
}
