// SPDX-License-Identifier: MIT
#include "agent/desk/decode/group_counts.h"

/* The kernel numbers its events from 1, so that the top of an id is free for a thread's 22 bits. */
#define THREAD_SHIFT 42

struct group_walk group_walk_with_leader(const struct perf_attr *attr,
					 const struct perf_sample *sample)
{
	uint64_t format = attr->read_format;
	struct group_walk walk = { .has_lost = format & PERF_FORMAT_LOST,
				   .thread = attr->flags & ATTR_INHERIT ? sample->tid : 0 };

	if (!(format & PERF_FORMAT_GROUP) || !(format & PERF_FORMAT_ID))
		return walk;
	walk.members = cursor_over(sample->counts);
	take_u64(&walk.members); /* Their number. */
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		take_u64(&walk.members);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		take_u64(&walk.members);
	return walk;
}

bool group_next_member(struct group_walk *walk, struct group_member *member)
{
	member->total_at = walk->members.at;
	member->total = take_u64(&walk->members);
	member->id = take_u64(&walk->members);
	member->key = member->id ^ (uint64_t)walk->thread << THREAD_SHIFT;
	if (walk->has_lost)
		take_u64(&walk->members);
	return !walk->members.overrun;
}

struct group_walk group_walk_over(struct keyed_rows *totals, const struct perf_attr *attr,
				  const struct perf_sample *sample)
{
	struct group_walk walk = group_walk_with_leader(attr, sample);
	struct group_member leader; /* It is the sample itself. */

	walk.totals = totals;
	group_next_member(&walk, &leader);
	return walk;
}

bool group_next_rise(struct group_walk *walk, uint64_t *id, uint64_t *rise)
{
	struct group_member member;

	while (group_next_member(walk, &member)) {
		struct group_total *last = keyed_rows_get(walk->totals, member.key);

		if (!last)
			continue;
		*id = member.id;
		*rise = group_rise(last->total, member.total);
		last->total = member.total;
		if (*rise)
			return true;
	}
	return false;
}
