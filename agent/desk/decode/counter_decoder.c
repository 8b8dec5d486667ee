// SPDX-License-Identifier: MIT
#include "agent/desk/decode/counter_decoder.h"

#include <stdio.h>
#include <stdlib.h>

/* No PMU's scale lies outside these, and within them every sum stays finite. */
#define LEAST_SCALE 1e-30
#define MOST_SCALE  1e30
#define MOST_WHOLE  1e19

struct last_reading {
	uint64_t key;
	bool is_set;
	uint64_t time_ns;
	struct raw_count totals;
};

/* A count without its scale is not in the counter's unit, so a bad scale takes the unit away. */
static void read_scale(struct counter *counter)
{
	char *end;

	counter->scale = counter->entry.scale[0] ? strtod(counter->entry.scale, &end) : 1;
	if (!counter->entry.scale[0] ||
	    (!*end && counter->scale >= LEAST_SCALE && counter->scale <= MOST_SCALE))
		return;
	counter->scale = 1;
	text_copy(counter->entry.unit, sizeof(counter->entry.unit), "(unscaled)");
}

bool counter_decoder_open(struct counter_decoder *decoder, const struct capture *capture,
			  const struct selection *selection)
{
	struct cursor cursor =
		cursor_over(description_find(&capture->description, SECTION_COUNTERS, 0));
	struct counter_entry entry;

	*decoder = (struct counter_decoder){
		.counters = calloc(cursor.left ? MAX_COUNTERS : 1, sizeof(struct counter)),
		.last_readings = KEYED_ROWS(struct last_reading, MOST_COUNTER_CPUS),
	};
	while (decoder->counters && decoder->count < MAX_COUNTERS &&
	       counter_entry_take(&cursor, &entry)) {
		struct counter *counter = &decoder->counters[decoder->count++];

		counter->entry = entry;
		counter->is_level = entry.flags & COUNTER_SNAPSHOT;
		/* A count has no task, no address and no row among the samples. */
		counter->selected = selection_has_event(selection, entry.name) &&
				    !selection->task_count && !selection->address.given &&
				    !selection->rows.given;
		read_scale(counter);
	}
	return decoder->counters;
}

void counter_decoder_close(struct counter_decoder *decoder)
{
	free(decoder->counters);
	keyed_rows_free(&decoder->last_readings);
}

bool counter_decoder_take(struct counter_decoder *decoder, const struct counter_reading *reading,
			  const struct selection *selection, struct count *count)
{
	struct raw_count now = { reading->value, reading->enabled_ns, reading->running_ns };
	struct last_reading *last = NULL, before;

	if (reading->counter < decoder->count)
		last = keyed_rows_get(&decoder->last_readings,
				      (uint64_t)reading->counter << 32 | reading->cpu);
	decoder->unreadable += !last;
	if (!last)
		return false;
	before = *last;
	*last = (struct last_reading){ before.key, true, count->time_ns, now };
	count->counter = &decoder->counters[reading->counter];
	if (count->counter->is_level)
		before.totals.value = 0;
	/* Totals that fell belong to a counter that started again. */
	if (!before.is_set || now.value < before.totals.value ||
	    now.enabled_ns < before.totals.enabled_ns || now.running_ns < before.totals.running_ns)
		return false;
	count->index = reading->counter;
	count->cpu = reading->cpu;
	count->since_ns = MIN(before.time_ns, count->time_ns);
	count->raw = (struct raw_count){ now.value - before.totals.value,
					 now.enabled_ns - before.totals.enabled_ns,
					 now.running_ns - before.totals.running_ns };
	/* An interval is selected by its midpoint, so that adjoining ranges of time share none. */
	count->selected = selection_has_cpu(selection, reading->cpu) && count->counter->selected &&
			  range_holds(selection->time_ns,
				      count->since_ns + (count->time_ns - count->since_ns) / 2);
	return true;
}

double count_value(const struct counter *counter, struct raw_count raw)
{
	double value = (double)raw.value;

	if (!count_is_known(raw))
		return 0;
	if (count_is_estimate(raw) && !counter->is_level) {
		value = value * (double)raw.enabled_ns / (double)raw.running_ns;
		value = value < MOST_WHOLE ? (double)(uint64_t)(value + 0.5) : value;
	}
	return value * counter->scale;
}

struct short_text count_value_text(double value)
{
	bool is_whole = value < MOST_WHOLE && value <= (double)(uint64_t)value;
	struct short_text text;

	snprintf(text.text, sizeof(text.text), is_whole ? "%.0f" : "%.10g", value);
	return text;
}

struct short_text count_share_text(struct raw_count raw)
{
	double share =
		count_is_estimate(raw)
			? MIN(PERCENT * (double)raw.running_ns / (double)raw.enabled_ns, 99.9)
			: PERCENT;
	struct short_text text;

	snprintf(text.text, sizeof(text.text), "%.3g%%", share);
	return text;
}
