// SPDX-License-Identifier: MIT
/* How many samples and log lines were there, by event, by PMU, by CPU and by device? */
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/event_chart.h"
#include "agent/desk/base/text_cells.h"
#include "proto/base/digits.h"

#define MAX_ROWS     4096
#define SHOWN_ROWS   24
#define NAME_COLUMNS 36

enum breakdown {
	BY_EVENT,
	BY_PMU,
	BY_CPU,
	BY_DEVICE,
	BREAKDOWNS
};

static const struct {
	const char *title, *name_heading, *group_heading;
	const char *key, *group_key;
} words[BREAKDOWNS] = {
	[BY_EVENT] = { "Samples by event", "EVENT", "PMU", "by_event", "pmu" },
	[BY_PMU] = { "Samples by PMU", "PMU", "", "by_pmu", "" },
	[BY_CPU] = { "Samples by CPU", "CPU", "", "by_cpu", "" },
	[BY_DEVICE] = { "Samples by device", "DEVICE", "SYSTEM", "by_device", "system" },
};

/* An event's rows, so that its samples need no search by name. They are NULL until the first. */
struct event_rows {
	struct tally_row *event, *pmu;
};

struct sample_counts {
	uint64_t samples, log_lines;
	struct tally by[BREAKDOWNS];
	struct event_rows *rows_of_type;
	struct event_chart chart;
};

static void open_counts(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct sample_counts *counts = analysis->state;

	counts->chart.start_ns = event_decoder_first_ns(context->events);
	counts->rows_of_type = calloc(context->events->type_count, sizeof(*counts->rows_of_type));
	context->out_of_memory |= !counts->rows_of_type;
	for (size_t i = 0; i < BREAKDOWNS; i++)
		context->out_of_memory |= !tally_init(&counts->by[i], MAX_ROWS);
}

static void count_device(struct sample_counts *counts, const struct event_item *item)
{
	char device[DEVICE_NAME_SIZE];
	struct short_text system;

	if (!item_device(item, device))
		return;
	text_copy(system.text, sizeof(system.text), item->type->format->name);
	system.text[strcspn(system.text, ":")] = '\0';
	tally_row(&counts->by[BY_DEVICE], system.text, device)->count++;
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct sample_counts *counts = analysis->state;
	struct event_rows *rows;

	if (!item->selected)
		return;
	rows = &counts->rows_of_type[item->type - analysis->context->events->types];
	if (!rows->event) {
		rows->event = tally_row(&counts->by[BY_EVENT], item->type->pmu, item->type->name);
		rows->pmu = tally_row(&counts->by[BY_PMU], "", item->type->pmu);
	}
	rows->event->count++;
	rows->pmu->count++;
	counts->samples += item->kind == ITEM_SAMPLE;
	counts->log_lines += item->kind == ITEM_LOG;
	event_chart_add(&counts->chart, rows->event->index, item->time_ns);
	if (item->fields & PERF_SAMPLE_CPU && item->sample.cpu != UINT32_MAX) {
		struct short_text cpu;

		*spell_decimal(cpu.text, item->sample.cpu, 0) = '\0';
		tally_row(&counts->by[BY_CPU], "", cpu.text)->count++;
	}
	count_device(counts, item);
}

static void finish(struct analysis *analysis)
{
	struct sample_counts *counts = analysis->state;

	for (size_t i = 0; i < BREAKDOWNS; i++) {
		tally_sort(&counts->by[i]);
		analysis->context->table_overflowed |= tally_overflowed(&counts->by[i]);
	}
}

static double per_second(uint64_t count, uint64_t span_ns)
{
	return (double)count * (double)NS_PER_S / (double)span_ns;
}

static int name_columns(const struct tally *tally)
{
	size_t columns = NAME_COLUMNS;

	for (size_t i = 0; i < MIN(tally->count, SHOWN_ROWS); i++)
		columns = MAX(columns, strlen(tally->rows[i].name));
	return (int)columns;
}

static void write_breakdown(const struct tally *tally, enum breakdown by, uint64_t span_ns,
			    struct writer *out)
{
	int columns = name_columns(tally);

	if (!tally->count)
		return;
	write_format(out, "\n%s\n  %-*s %12s %12s%s%s\n", words[by].title, columns,
		     words[by].name_heading, "COUNT", "PER SECOND",
		     words[by].group_heading[0] ? "  " : "", words[by].group_heading);
	for (size_t i = 0; i < MIN(tally->count, SHOWN_ROWS); i++) {
		const struct tally_row *row = &tally->rows[i];

		write_cell(out, row->name, (size_t)columns);
		write_format(out, " %12" PRIu64, row->count);
		if (span_ns)
			write_format(out, " %12.1f", per_second(row->count, span_ns));
		else
			write_format(out, " %12s", "-");
		if (words[by].group_heading[0])
			write_cell(out, row->group, 0);
		write_string(out, "\n");
	}
	write_rest_count(out, tally->count, SHOWN_ROWS);
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct sample_counts *counts = analysis->state;

	for (enum breakdown by = 0; by < BREAKDOWNS; by++)
		write_breakdown(&counts->by[by], by, analysis->context->span_ns, out);
}

static void write_breakdown_json(const struct tally *tally, enum breakdown by, uint64_t span_ns,
				 struct json *json, size_t most_rows)
{
	json_begin_array(json, words[by].key);
	for (size_t i = 0; i < MIN(tally->count, most_rows); i++) {
		const struct tally_row *row = &tally->rows[i];

		json_begin_object(json, NULL);
		json_string(json, "name", row->name);
		if (words[by].group_key[0])
			json_string(json, words[by].group_key, row->group);
		json_number(json, "count", row->count);
		json_real_or_null(json, "per_second", per_second(row->count, span_ns), span_ns);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct sample_counts *counts = analysis->state;
	uint64_t span_ns = analysis->context->span_ns;

	json_number(json, "samples", counts->samples);
	json_number(json, "log_lines", counts->log_lines);
	json_number(json, "span_ns", span_ns);
	for (enum breakdown by = 0; by < BREAKDOWNS; by++)
		write_breakdown_json(&counts->by[by], by, span_ns, json, most_rows);
}

static void write_page_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct sample_counts *counts = analysis->state;

	(void)most_rows;
	event_chart_write_json(&counts->chart, &counts->by[BY_EVENT], json);
}

static void close_counts(struct analysis *analysis)
{
	struct sample_counts *counts = analysis->state;

	for (size_t i = 0; i < BREAKDOWNS; i++)
		tally_free(&counts->by[i]);
	free(counts->rows_of_type);
}

const struct analysis_row sample_counts_analysis = {
	.state_bytes = sizeof(struct sample_counts),
	.is_background = true,
	.open = open_counts,
	.take_event = take_event,
	.finish = finish,
	.write_text = write_text,
	.write_json = write_json,
	.write_page_json = write_page_json,
	.close = close_counts,
};
