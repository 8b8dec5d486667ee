// SPDX-License-Identifier: MIT
#include "agent/store/event_table.h"

#include <stdlib.h>

#include "proto/perf/perf_file.h"

static int compare_ids(const void *left, const void *right)
{
	const struct event_id *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static int compare_sources(const void *left, const void *right)
{
	const struct source_entry *a = left, *b = right;

	return a->number - b->number;
}

/* Returns where a sample holds its event's id. perf requires that to be the same for all events. */
static size_t sample_id_offset(uint64_t sample_type)
{
	uint64_t before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;

	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		return 0;
	if (!(sample_type & PERF_SAMPLE_ID))
		return SIZE_MAX;
	return (size_t)__builtin_popcountll(sample_type & before) * sizeof(uint64_t);
}

static void count_entries(struct event_table *table, struct cursor events, struct cursor sources)
{
	struct event_entry event;
	struct source_entry source;

	for (; !event_entry_take(&events, &event); table->event_count++)
		table->id_count += event.ids.bytes / sizeof(uint64_t);
	while (!source_entry_take(&sources, &source))
		table->source_count++;
}

static void fill_entries(struct event_table *table, struct cursor events, struct cursor sources)
{
	struct event_id *id = table->ids;

	for (size_t i = 0; i < table->event_count; i++) {
		struct event_entry *event = &table->events[i];

		event_entry_take(&events, event);
		for (struct cursor ids = cursor_over(event->ids); ids.left;)
			*id++ = (struct event_id){ take_u64(&ids), event };
	}
	for (size_t i = 0; i < table->source_count; i++)
		source_entry_take(&sources, &table->sources[i]);
	qsort(table->ids, table->id_count, sizeof(*table->ids), compare_ids);
	qsort(table->sources, table->source_count, sizeof(*table->sources), compare_sources);
	table->sample_id_at = sample_id_offset(perf_attr_from(table->events->attr).sample_type);
}

static void fill_filters(struct event_table *table, struct span section)
{
	struct cursor cursor = cursor_over(section);
	struct filter_entry filter;

	while (!filter_entry_take(&cursor, &filter))
		if (filter.event < table->event_count)
			table->filters[filter.event] = filter;
}

enum status event_table_build(struct event_table *table, const struct description *description,
			      const char *name)
{
	struct cursor events = cursor_over(description_find(description, SECTION_EVENTS, 0));
	struct cursor sources = cursor_over(description_find(description, SECTION_SOURCES, 0));

	*table = (struct event_table){ 0 };
	count_entries(table, events, sources);
	if (table->event_count > EVENT_TABLE_MAX_EVENTS || table->id_count > EVENT_TABLE_MAX_IDS ||
	    table->source_count > SOURCE_NUMBERS)
		return fail(
			"%s has %zu events, %zu event ids and %zu sources; the limits are %d, %d and %zu",
			name, table->event_count, table->id_count, table->source_count,
			EVENT_TABLE_MAX_EVENTS, EVENT_TABLE_MAX_IDS, SOURCE_NUMBERS);
	table->events = calloc(table->event_count + 1, sizeof(*table->events));
	table->filters = calloc(table->event_count + 1, sizeof(*table->filters));
	table->ids = calloc(table->id_count + 1, sizeof(*table->ids));
	table->sources = calloc(table->source_count + 1, sizeof(*table->sources));
	if (!table->events || !table->filters || !table->ids || !table->sources)
		return fail("out of memory for the events of %s", name);
	fill_entries(table, events, sources);
	fill_filters(table, description_find(description, SECTION_FILTERS, 0));
	return STATUS_OK;
}

void event_table_free(struct event_table *table)
{
	free(table->events);
	free(table->filters);
	free(table->ids);
	free(table->sources);
}

const struct event_entry *event_with_id(const struct event_table *table, uint64_t id)
{
	const struct event_id key = { .id = id };
	const struct event_id *found =
		bsearch(&key, table->ids, table->id_count, sizeof(key), compare_ids);

	return found ? found->event : NULL;
}

const struct event_entry *event_of_sample(const struct event_table *table, struct span body)
{
	if (table->event_count == 1)
		return table->events;
	if (table->sample_id_at > body.bytes || body.bytes - table->sample_id_at < sizeof(uint64_t))
		return NULL;
	return event_with_id(table, load_le64(body.data + table->sample_id_at));
}

const struct source_entry *source_with_number(const struct event_table *table, uint16_t number)
{
	const struct source_entry key = { .number = number };

	return bsearch(&key, table->sources, table->source_count, sizeof(key), compare_sources);
}
