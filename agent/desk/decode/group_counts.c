// SPDX-License-Identifier: MIT
#include "agent/desk/decode/group_counts.h"

/* The kernel numbers its events from 1, so that the top of an id is free for a thread's 22 bits. */
#define THREAD_SHIFT 42

static bool take_member(struct group_walk *walk, uint64_t *id, uint64_t *total)
{
	*total = take_u64(&walk->members);
	*id = take_u64(&walk->members);
	if (walk->has_lost)
		take_u64(&walk->members);
	return !walk->members.overrun;
}

struct group_walk group_walk_over(struct keyed_rows *totals, const struct perf_attr *attr,
				  const struct perf_sample *sample)
{
	uint64_t format = attr->read_format, id, total;
	struct group_walk walk = { .totals = totals,
				   .has_lost = format & PERF_FORMAT_LOST,
				   .thread = attr->flags & ATTR_INHERIT ? sample->tid : 0 };

	if (!(format & PERF_FORMAT_GROUP) || !(format & PERF_FORMAT_ID))
		return walk;
	walk.members = cursor_over(sample->counts);
	take_u64(&walk.members); /* Their number. */
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		take_u64(&walk.members);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		take_u64(&walk.members);
	take_member(&walk, &id, &total); /* The leader, which is the sample itself. */
	return walk;
}

bool group_next_rise(struct group_walk *walk, uint64_t *id, uint64_t *rise)
{
	uint64_t total;

	while (take_member(walk, id, &total)) {
		struct group_total *last =
			keyed_rows_get(walk->totals, *id ^ (uint64_t)walk->thread << THREAD_SHIFT);

		if (!last || total == last->total)
			continue;
		/* A total that fell is that of a new thread with an old one's id. */
		*rise = total > last->total ? total - last->total : total;
		last->total = total;
		if (*rise)
			return true;
	}
	return false;
}
