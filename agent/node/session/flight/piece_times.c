// SPDX-License-Identifier: MIT
#include "agent/node/session/flight/piece_times.h"

#include "agent/node/plan/event.h"
#include "proto/format/counter.h"
#include "proto/format/log_line.h"

static void add_time(struct piece_times *times, uint64_t time_ns, uint64_t limit_ns)
{
	times->newest_ns = MAX(times->newest_ns, time_ns);
	times->oldest_ns = MIN(times->oldest_ns, time_ns);
	times->within_limit += time_ns <= limit_ns;
}

struct piece_times piece_times(const struct piece *piece, uint64_t limit_ns)
{
	struct piece_times times = { .oldest_ns = UINT64_MAX };
	struct cursor cursor = cursor_over(piece->data);
	struct perf_record record;
	struct counter_reading reading;
	struct log_line line;

	while (piece->type == FRAME_COUNTERS && counter_reading_take(&cursor, &reading))
		add_time(&times, reading.time_ns, limit_ns);
	while (piece->type == FRAME_LOG && log_line_take(&cursor, &line))
		add_time(&times, line.time_ns, limit_ns);
	while (piece->type == FRAME_RECORDS && perf_record_take(&cursor, &record))
		add_time(&times, live_record_time_ns(&record), limit_ns);
	return times;
}
