// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/counter_tracks.h"

#include <stdio.h>

static uint64_t add_track(struct tracks *tracks, const struct counter *counter, const char *unit,
			  const char *ending)
{
	const struct timeline *timeline = tracks->timeline;
	char name[MACHINE_NAME_SIZE + sizeof(counter->entry) + TRACK_NAME_SIZE];

	snprintf(name, sizeof(name), "%s%s%s%s%s%s", timeline->is_shared ? timeline->machine : "",
		 timeline->is_shared ? ": " : "", counter->entry.name, unit[0] ? " " : "", unit,
		 ending);
	return tracks_add_counter(tracks, name);
}

/* Where the counter never ran, its last value stays, and its share shows that it is stale. */
static void write_interval(struct counter_track *each, struct tracks *tracks)
{
	const struct counter *counter = each->counter;
	bool is_estimate = each->running_ns < each->enabled_ns;

	if (is_estimate && !each->share_track)
		each->share_track = add_track(tracks, counter, "counted, % of the time", "");
	if (each->share_track)
		tracks_set_counter(tracks, each->share_track, each->since_ns,
				   is_estimate ? PERCENT * each->running_ns / each->enabled_ns
					       : PERCENT);
	if (each->running_ns > 0 || !is_estimate)
		tracks_set_counter(tracks, each->track,
				   counter->is_level ? each->time_ns : each->since_ns, each->value);
}

void counter_tracks_take(struct counter_tracks *counters, struct tracks *tracks,
			 const struct count *count)
{
	struct counter_track *each = &counters->of[count->index];
	const struct counter *counter = count->counter;
	double value = count_value(counter, count->raw);

	if (count->time_ns == count->since_ns)
		return;
	if (!each->counter) {
		each->counter = counter;
		each->track = add_track(tracks, counter, counter->entry.unit,
					counter->is_level ? "" : " per second");
	} else if (each->time_ns != count->time_ns) {
		write_interval(each, tracks);
		each->value = each->enabled_ns = each->running_ns = 0;
	}
	each->since_ns = count->since_ns;
	each->time_ns = count->time_ns;
	each->value += counter->is_level ? value
					 : value * (double)NS_PER_S /
						   (double)(count->time_ns - count->since_ns);
	each->enabled_ns += (double)count->raw.enabled_ns;
	each->running_ns += (double)count->raw.running_ns;
}

void counter_tracks_finish(struct counter_tracks *counters, struct tracks *tracks)
{
	for (struct counter_track *each = counters->of; each < counters->of + MAX_COUNTERS;
	     each++) {
		if (!each->counter)
			continue;
		write_interval(each, tracks);
		if (!each->counter->is_level)
			tracks_set_counter(tracks, each->track, each->time_ns, 0);
	}
}
