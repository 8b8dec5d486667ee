// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/record_cut.h"

#define AUX_FLAGS_AT (2 * sizeof(uint64_t))

/* What a member of a group has counted in the whole, and how much of that the slice has. */
struct member_total {
	uint64_t key, whole, kept;
};

void record_cut_init(struct record_cut *cut, struct survey *survey)
{
	const struct counter_decoder *counters = &survey->decoder.counters;
	uint32_t kept = 0;

	cut->survey = survey;
	cut->totals = KEYED_ROWS(struct member_total, MOST_GROUP_TOTALS);
	for (size_t i = 0; i < counters->count; i++)
		if (counters->counters[i].selected)
			cut->counter_numbers[i] = kept++;
}

void record_cut_free(struct record_cut *cut)
{
	keyed_rows_free(&cut->totals);
}

/*
 * A group's sample holds running totals, and readers show each one's rise. A kept sample's copy
 * therefore gets totals that have risen only in kept samples. copy is NULL for any other.
 */
static void restate_totals(struct record_cut *cut, const struct perf_record *record, uint8_t *copy)
{
	const struct survey *survey = cut->survey;
	const struct event_table *table = &survey->capture->events;
	const struct event_entry *event = event_of_sample(table, record->body);
	const struct perf_attr *attr =
		event ? &survey->decoder.types[event - table->events].attr : NULL;
	struct perf_sample sample;
	struct group_member member;
	struct group_walk walk;

	if (!attr || !(attr->sample_type & PERF_SAMPLE_READ) ||
	    perf_sample_parse(&sample, attr, record))
		return;
	walk = group_walk_with_leader(attr, &sample);
	while (group_next_member(&walk, &member)) {
		struct member_total *total = keyed_rows_get(&cut->totals, member.key);

		if (!total)
			continue;
		if (copy && survey_keeps_event(survey, event_with_id(table, member.id)))
			total->kept += group_rise(total->whole, member.total);
		if (copy)
			store_le64(copy + (member.total_at - record->whole.data), total->kept);
		total->whole = member.total;
	}
}

/* perf lists the threads that it follows by name. An empty list says only that they were some. */
static void put_thread_map(struct packer *kept, const struct perf_record *record)
{
	struct coverage coverage = { 0 };
	size_t mark;

	coverage_take_thread_map(&coverage, record->body);
	if (coverage.tasks == TASKS_ALL) {
		put_bytes(kept, record->whole.data, record->whole.bytes);
	} else if (record->body.bytes >= sizeof(uint64_t)) {
		mark = perf_record_begin(kept, PERF_RECORD_THREAD_MAP, 0);
		put_u64(kept, 0);
		perf_record_end(kept, mark);
	}
}

static bool is_truncation(const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);

	take_span(&body, AUX_FLAGS_AT);
	return take_u64(&body) & PERF_AUX_FLAG_TRUNCATED;
}

/* A kind of record that is not known here may say anything of any task, and so is left out. */
static bool keeps_record(struct record_cut *cut, const struct perf_record *record,
			 uint64_t position, bool in_trace)
{
	struct survey *survey = cut->survey;

	if (survey->whole_traces && record->type != PERF_RECORD_SAMPLE)
		return true;
	switch (record->type) {
	case PERF_RECORD_AUX:
		return in_trace && is_truncation(record);
	case PERF_RECORD_AUXTRACE_INFO:
		return survey->keeps_tlps;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return survey->keeps_samples && marks_has(&survey->marks, position);
	case PERF_RECORD_FINISHED_ROUND:
		return cut->round_has_records;
	case PERF_RECORD_HEADER_BUILD_ID:
		return survey_keeps_build_id(survey, record);
	case PERF_RECORD_HEADER_ATTR:
	case PERF_RECORD_ID_INDEX:
	case PERF_RECORD_CPU_MAP:
	case PERF_RECORD_TIME_CONV:
	case PERF_RECORD_FINISHED_INIT:
		return true;
	default:
		return marks_has(&survey->marks, position);
	}
}

struct span cut_records(struct record_cut *cut, struct span data, uint64_t position, bool in_trace)
{
	struct packer kept = packer_over(cut->kept, sizeof(cut->kept));
	struct cursor cursor = cursor_over(data);
	struct perf_record record;

	for (; perf_record_take(&cursor, &record); position += record.whole.bytes) {
		uint8_t *copy = NULL;

		if (record.type == PERF_RECORD_THREAD_MAP && !cut->survey->whole_traces) {
			put_thread_map(&kept, &record);
		} else if (keeps_record(cut, &record, position, in_trace)) {
			copy = cut->kept + kept.bytes;
			put_bytes(&kept, record.whole.data, record.whole.bytes);
			cut->round_has_records = record.type != PERF_RECORD_FINISHED_ROUND;
		}
		if (record.type == PERF_RECORD_SAMPLE)
			restate_totals(cut, &record, copy);
	}
	return packer_span(&kept);
}

struct span cut_log_lines(struct record_cut *cut, struct span data, uint64_t position)
{
	struct packer kept = packer_over(cut->kept, sizeof(cut->kept));
	struct cursor cursor = cursor_over(data);
	struct log_line line;

	for (const uint8_t *at = cursor.at; log_line_take(&cursor, &line); at = cursor.at)
		if (marks_has(&cut->survey->marks, position + (size_t)(at - data.data)))
			put_bytes(&kept, at, (size_t)(cursor.at - at));
	return packer_span(&kept);
}

struct span cut_readings(struct record_cut *cut, struct span data)
{
	struct packer kept = packer_over(cut->kept, sizeof(cut->kept));
	struct cursor cursor = cursor_over(data);
	struct counter_reading reading;

	while (counter_reading_take(&cursor, &reading)) {
		if (!survey_keeps_reading(cut->survey, &reading))
			continue;
		reading.counter = cut->counter_numbers[reading.counter];
		counter_reading_put(&kept, &reading);
	}
	return packer_span(&kept);
}
