// SPDX-License-Identifier: MIT
#include "proto/pcie/ptt_clock.h"

#include "proto/pcie/ptt_entry.h"

#define LEAST_RISES 3

/*
 * Guesses whether the time field is a counter or a delta. A counter rises far more often than it
 * wraps, while deltas fall about as often as they rise. A repeating pattern of deltas can also rise
 * more often, but read as a counter it wraps at each fall. So the field is taken for a counter only
 * if that also gives the shorter trace.
 */
static enum ptt_clock_kind tell_kind(const struct ptt_clock *clock, struct span entries,
				     enum ptt_width width)
{
	uint64_t rises = 0, falls = 0, as_count = 0, as_delta = 0;
	uint32_t last = clock->last;

	for (size_t at = width; at + width <= entries.bytes; at += width) {
		uint32_t field = ptt_entry_time(entries.data + at, width);

		rises += field > last;
		falls += field < last;
		as_count += (field - last) & clock->mask;
		as_delta += field;
		last = field;
	}
	return rises >= LEAST_RISES && 2 * rises > 3 * falls && as_count < as_delta
		       ? PTT_CLOCK_COUNT
		       : PTT_CLOCK_DELTA;
}

void ptt_clock_start(struct ptt_clock *clock, enum ptt_clock_kind kind, struct span entries,
		     enum ptt_width width)
{
	*clock = (struct ptt_clock){
		.mask = width == PTT_WIDE ? UINT32_MAX : NARROW_TIME_MASK,
		.last = entries.bytes >= width ? ptt_entry_time(entries.data, width) : 0,
	};
	clock->kind = kind ? kind : tell_kind(clock, entries, width);
}
