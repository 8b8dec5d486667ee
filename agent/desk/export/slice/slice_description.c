// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/slice_description.h"

#include "proto/perf/perf_file.h"
#include "proto/perf/tracing_formats.h"

static struct span section_of(const struct survey *survey, uint32_t kind, uint32_t key)
{
	return description_find(&survey->capture->description, kind, key);
}

/*
 * An event that is left out becomes a dummy, so that no reader takes it for one that never fired.
 * It cannot go altogether, because records of tasks and maps may bear its ids.
 */
static void put_events(struct packer *packer, const void *context)
{
	const struct survey *survey = context;
	const struct event_table *table = &survey->capture->events;

	for (size_t i = 0; i < table->event_count; i++) {
		struct event_entry event = table->events[i];
		struct perf_attr attr = perf_attr_from(event.attr);

		if (!survey_keeps_trace(survey, event.trace_kind))
			event.trace_kind = TRACE_NONE;
		if (!survey->keeps_event[i] && !event_is_dummy(&attr)) {
			attr.type = PERF_TYPE_SOFTWARE;
			attr.config = PERF_COUNT_SW_DUMMY;
			attr.config1 = attr.config2 = attr.config3 = attr.config4 = 0;
			event.attr = (struct span){ (const uint8_t *)&attr,
						    MIN(event.attr.bytes, sizeof(attr)) };
			text_copy(event.name, sizeof(event.name), CUT_EVENT_NAME);
		} else if (!event.name[0]) {
			text_copy(event.name, sizeof(event.name), survey->decoder.types[i].name);
		}
		event_entry_put(packer, &event);
	}
}

static void put_filters(struct packer *packer, const void *context)
{
	const struct survey *survey = context;
	const struct event_table *table = &survey->capture->events;

	for (size_t i = 0; i < table->event_count; i++)
		if (survey->keeps_event[i] && table->filters[i].text)
			filter_entry_put(packer, &table->filters[i]);
}

static void put_counters(struct packer *packer, const void *context)
{
	const struct counter_decoder *counters =
		&((const struct survey *)context)->decoder.counters;
	struct cursor cursor = cursor_over(section_of(context, SECTION_COUNTERS, 0));
	struct counter_entry entry;

	for (size_t i = 0; i < counters->count && counter_entry_take(&cursor, &entry); i++)
		if (counters->counters[i].selected)
			counter_entry_put(packer, &entry);
}

static void put_build_ids(struct packer *packer, const void *survey)
{
	struct cursor cursor =
		cursor_over(section_of(survey, SECTION_PERF_FEATURE, PERF_FEATURE_BUILD_ID));
	struct perf_record entry;

	while (perf_record_take(&cursor, &entry))
		if (survey_keeps_build_id(survey, &entry))
			put_bytes(packer, entry.whole.data, entry.whole.bytes);
}

/* perf's tracing data ends with the names of all the tasks that ftrace has seen. */
static void put_tracing_data(struct packer *packer, const void *survey)
{
	struct span data = section_of(survey, SECTION_PERF_FEATURE, PERF_FEATURE_TRACING_DATA),
		    text;
	struct tracing_formats formats = tracing_formats_over(data);
	struct cursor *rest = &formats.cursor;

	while (tracing_formats_next(&formats, &text))
		continue;
	take_span(rest, take_u32(rest)); /* Symbols. */
	take_span(rest, take_u32(rest)); /* The formats of trace_printk(). */
	put_bytes(packer, data.data, data.bytes - rest->left);
	if (rest->left)
		put_u64(packer, 0);
}

/* The recorder's own command line may name any task, so that of the export takes its place. */
static void put_command_line(struct packer *packer, const void *selection)
{
	static const char command[] = "auxtap\0export";

	put_bytes(packer, command, sizeof(command));
	put_bytes(packer, selection, strlen(selection) + 1);
}

static bool keeps_feature(uint32_t bit)
{
	switch (bit) {
	case PERF_FEATURE_TRACING_DATA: /* These two are written anew. */
	case PERF_FEATURE_BUILD_ID:
	case PERF_FEATURE_CMDLINE: /* An export to perf supplies these three. */
	case PERF_FEATURE_EVENT_DESC:
	case PERF_FEATURE_SAMPLE_TIME:
	case PERF_FEATURE_BPF_PROG_INFO:
	case PERF_FEATURE_BPF_BTF:
		return false;
	default:
		return true;
	}
}

static bool keeps_as_it_is(const struct survey *survey, const struct section *section)
{
	switch (section->kind) {
	case SECTION_IDENTITY:
	case SECTION_EVENTS:
	case SECTION_FILTERS:
	case SECTION_COMMAND_LINE:
	case SECTION_COUNTERS:
	case SECTION_SLICE:
		return false;
	case SECTION_PERF_FEATURE:
		return keeps_feature(section->key);
	case SECTION_PERF_PRELUDE:
		return !section->key || survey_keeps_trace(survey, section->key);
	case SECTION_KALLSYMS:
		return survey->whole_traces;
	case SECTION_VDSO:
		return survey_keeps_path(survey, VDSO_NAME);
	default:
		return true;
	}
}

void slice_describe(struct description *description, const struct survey *survey)
{
	const struct description *whole = &survey->capture->description;

	description_pack(description, SECTION_SLICE, 0, slice_info_put, &survey->info);
	description_pack(description, SECTION_EVENTS, 0, put_events, survey);
	description_pack(description, SECTION_FILTERS, 0, put_filters, survey);
	description_pack(description, SECTION_COMMAND_LINE, 0, put_command_line,
			 survey->info.selection);
	if (survey->keeps_counters)
		description_pack(description, SECTION_COUNTERS, 0, put_counters, survey);
	if (section_of(survey, SECTION_PERF_FEATURE, PERF_FEATURE_TRACING_DATA).data)
		description_pack(description, SECTION_PERF_FEATURE, PERF_FEATURE_TRACING_DATA,
				 put_tracing_data, survey);
	if (section_of(survey, SECTION_PERF_FEATURE, PERF_FEATURE_BUILD_ID).data)
		description_pack(description, SECTION_PERF_FEATURE, PERF_FEATURE_BUILD_ID,
				 put_build_ids, survey);
	if (survey->symbols.text.data && !survey->whole_traces)
		description_pack(description, SECTION_KALLSYMS, 0, needed_symbols_put,
				 &survey->symbols);
	for (const struct section *each = whole->sections; each < whole->sections + whole->count;
	     each++) {
		struct span data = section_of(survey, each->kind, each->key);

		if (data.data && keeps_as_it_is(survey, each))
			description_append(description, each->kind, each->key, data);
	}
}
