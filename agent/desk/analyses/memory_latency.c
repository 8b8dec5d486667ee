// SPDX-License-Identifier: MIT
/* Which level of memory served the sampled loads and stores, and in how many cycles? */
#include <inttypes.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/base/tally.h"
#include "agent/desk/base/text_cells.h"
#include "proto/base/digits.h"
#include "proto/perf/data_source.h"

#define MAX_ROWS      64
#define PMU_COLUMNS   12
#define LEVEL_COLUMNS 18
/* A row's name is its operation, this separator, and its level. */
#define SEPARATOR ":"

struct memory_latency {
	struct tally rows;			  /* They are grouped by PMU. */
	struct distribution cycles[MAX_ROWS + 1]; /* By a row's index. */
};

static void open_memory(struct analysis *analysis)
{
	struct memory_latency *memory = analysis->state;

	analysis->context->out_of_memory |= !tally_init(&memory->rows, MAX_ROWS);
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct memory_latency *memory = analysis->state;
	char name[2 * DATA_SOURCE_TEXT_SIZE], *level;
	struct tally_row *row;

	if (!item->selected || !(item->fields & PERF_SAMPLE_DATA_SRC))
		return;
	data_source_text(item->sample.data_source, DATA_SOURCE_OPERATION, name);
	level = spell_text(name + strlen(name), SEPARATOR);
	data_source_text(item->sample.data_source, DATA_SOURCE_LEVEL, level);
	if (!strcmp(name, SEPARATOR))
		return;
	row = tally_row(&memory->rows, item->type->pmu, name);
	row->count++;
	/* A weight of 0 means that it was not timed. IBS times only the loads that miss. */
	if (item->sample.weight)
		analysis->context->out_of_memory |=
			!distribution_add(&memory->cycles[row->index], item->sample.weight);
}

static void finish(struct analysis *analysis)
{
	struct memory_latency *memory = analysis->state;

	tally_sort(&memory->rows);
	analysis->context->table_overflowed |= tally_overflowed(&memory->rows);
}

/* Cuts the name in a copy of a row down to its operation, and returns its level. */
static const char *split_row(struct tally_row *row)
{
	char *separator = strstr(row->name, SEPARATOR);

	if (!separator)
		return "";
	*separator = '\0';
	return separator + strlen(SEPARATOR);
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	struct memory_latency *memory = analysis->state;

	if (memory->rows.count)
		write_format(
			out,
			"\nMemory latency, in cycles\n  %-*s  ACCESS    %-*s   SAMPLES" PERCENTILE_HEADINGS,
			PMU_COLUMNS, "PMU", LEVEL_COLUMNS, "LEVEL");
	for (size_t i = 0; i < memory->rows.count; i++) {
		struct tally_row row = memory->rows.rows[i];
		const char *level = split_row(&row);

		write_cell(out, row.group, PMU_COLUMNS);
		write_cell(out, row.name, strlen("prefetch"));
		write_cell(out, level, LEVEL_COLUMNS);
		write_format(out, " %9" PRIu64, row.count);
		write_percentiles(out, &memory->cycles[row.index], false);
	}
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	struct memory_latency *memory = analysis->state;

	json_begin_array(json, "memory");
	for (size_t i = 0; i < MIN(memory->rows.count, most_rows); i++) {
		struct tally_row row = memory->rows.rows[i];
		const char *level = split_row(&row);

		json_begin_object(json, NULL);
		json_string(json, "pmu", row.group);
		json_string(json, "operation", row.name[0] ? row.name : NULL);
		json_string(json, "level", level[0] ? level : NULL);
		json_number(json, "samples", row.count);
		distribution_write_json(&memory->cycles[row.index], json, "latency_cycles");
		json_end_object(json);
	}
	json_end_array(json);
}

static void close_memory(struct analysis *analysis)
{
	struct memory_latency *memory = analysis->state;

	for (size_t i = 0; i < memory->rows.count; i++)
		distribution_free(&memory->cycles[i]);
	tally_free(&memory->rows);
}

const struct analysis_row memory_latency_analysis = {
	.state_bytes = sizeof(struct memory_latency),
	.open = open_memory,
	.take_event = take_event,
	.finish = finish,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_memory,
};
