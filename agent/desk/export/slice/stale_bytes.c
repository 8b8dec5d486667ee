// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/stale_bytes.h"

#include <stdlib.h>

#include "proto/perf/perf_sample.h"

void stale_bytes_init(struct stale_bytes *stale, const struct capture *capture)
{
	*stale = (struct stale_bytes){ .table = &capture->events,
				       .types = event_types_build(capture) };
	stale->out_of_memory = !stale->types;
	for (size_t i = 0; stale->types && i < stale->table->event_count; i++) {
		const struct event_format *format = stale->types[i].format;

		for (size_t j = 0; format && j < format->field_count; j++)
			stale->has_such_arrays |= format->fields[j].is_partly_filled;
	}
}

/* The record lies in the copy. */
static void clear_sample(struct stale_bytes *stale, const struct perf_record *record)
{
	const struct event_entry *event = event_of_sample(stale->table, record->body);
	const struct event_type *type = event ? &stale->types[event - stale->table->events] : NULL;
	struct perf_sample sample;

	if (!type || !type->format || perf_sample_parse(&sample, &type->attr, record))
		return;
	for (size_t i = 0; i < type->format->field_count; i++) {
		const struct event_field *field = &type->format->fields[i];
		struct span whole = tracepoint_field_bytes(&field->layout, sample.raw);
		size_t filled = event_field_bytes(field, sample.raw).bytes;

		if (filled < whole.bytes)
			memset(stale->copy + (whole.data - stale->copy) + filled, 0,
			       whole.bytes - filled);
	}
}

struct span stale_bytes_clear(struct stale_bytes *stale, struct span records)
{
	struct perf_record record;
	struct cursor cursor;

	if (!stale->has_such_arrays || !records.bytes)
		return records;
	if (records.bytes > stale->capacity) {
		free(stale->copy);
		stale->copy = malloc(records.bytes);
		stale->capacity = stale->copy ? records.bytes : 0;
	}
	if (!stale->copy) {
		stale->out_of_memory = true;
		return (struct span){ records.data, 0 };
	}
	records.data = memcpy(stale->copy, records.data, records.bytes);
	for (cursor = cursor_over(records); perf_record_take(&cursor, &record);)
		if (record.type == PERF_RECORD_SAMPLE)
			clear_sample(stale, &record);
	return records;
}

void stale_bytes_free(struct stale_bytes *stale)
{
	if (stale->types)
		event_types_free(stale->types, stale->table->event_count);
	free(stale->copy);
}
