// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "agent/desk/analyses/events/event_totals.h"
#include "proto/base/digits.h"
#include "proto/perf/data_source.h"

/* What is known of an event, so that its samples need no search by name. */
struct event_memo {
	struct tally_row *event, *pmu; /* NULL until its first sample. */
	struct request_role role;
	bool is_aer;
};

static void count_device(struct event_report *report, const struct event_item *item)
{
	char device[DEVICE_NAME_SIZE];
	struct short_text system;

	if (!item_device(item, device))
		return;
	text_copy(system.text, sizeof(system.text), item->type->format->name);
	system.text[strcspn(system.text, ":")] = '\0';
	tally_row(&report->by[BY_DEVICE], system.text, device)->count++;
}

static void count_memory(struct event_report *report, const struct event_item *item)
{
	char name[2 * DATA_SOURCE_TEXT_SIZE], *level;
	struct tally_row *row;

	data_source_text(item->sample.data_source, DATA_SOURCE_OPERATION, name);
	level = spell_text(name + strlen(name), MEMORY_SEPARATOR);
	data_source_text(item->sample.data_source, DATA_SOURCE_LEVEL, level);
	if (!strcmp(name, MEMORY_SEPARATOR))
		return;
	row = tally_row(&report->memory, item->type->pmu, name);
	row->count++;
	/* A weight of 0 is none: IBS times only the loads that miss. */
	if (item->sample.weight)
		report->out_of_memory |=
			!distribution_add(&report->memory_cycles[row->index], item->sample.weight);
}

static void count(struct event_report *report, struct event_memo *memo,
		  const struct event_item *item)
{
	if (!memo->event) {
		memo->event = tally_row(&report->by[BY_EVENT], item->type->pmu, item->type->name);
		memo->pmu = tally_row(&report->by[BY_PMU], "", item->type->pmu);
	}
	memo->event->count++;
	memo->pmu->count++;
	report->samples += item->kind == ITEM_SAMPLE;
	report->log_lines += item->kind == ITEM_LOG;
	event_chart_add(&report->chart, memo->event->index, item->time_ns);
	if (item->fields & PERF_SAMPLE_CPU && item->sample.cpu != UINT32_MAX) {
		struct short_text cpu;

		*spell_decimal(cpu.text, item->sample.cpu, 0) = '\0';
		tally_row(&report->by[BY_CPU], "", cpu.text)->count++;
	}
	if (item->fields & PERF_SAMPLE_DATA_SRC)
		count_memory(report, item);
	count_device(report, item);
}

/* It waits for the first sample, because perf's records tell a part of the coverage. */
static void expect_requests(struct event_report *report)
{
	const struct event_table *table = &report->stream.capture->events;
	bool recorded[REQUEST_KINDS][REQUEST_PHASES] = { 0 };

	for (size_t i = 0; i < table->event_count; i++) {
		const struct event_entry *event = &table->events[i];
		struct request_role *role = &report->memos[i].role;

		/* Triggers come last, and their hits repeat those of an -e. */
		if (!event_is_trigger(event))
			recorded[role->kind][role->phase] = true;
		else if (recorded[role->kind][role->phase])
			role->phase = PHASE_NONE;
		requests_expect(
			&report->requests, *role,
			coverage_is_whole(&report->stream.coverage, event, &table->filters[i]));
	}
}

static void take_item(void *context, const struct event_item *item)
{
	struct event_report *report = context;
	bool in_time = range_holds(report->stream.selection->time_ns, item->time_ns);
	struct event_memo *memo;

	report->requests.out_of_order =
		report->stream.order.overflowed && report->stream.order.late;
	if (item->kind == ITEM_BLIND)
		requests_cut(&report->requests, item->until_ns);
	if (!item->type)
		return;
	if (!item->row)
		expect_requests(report);
	memo = &report->memos[item->type - report->stream.types];
	if (item->selected)
		count(report, memo, item);
	if (item->kind == ITEM_LOG && item->selected)
		requests_take_log_line(&report->requests, item);
	if (item->kind == ITEM_LOG && in_time)
		aer_watch_take_line(&report->aer, item);
	if (!item->sample.raw.bytes)
		return;
	if (memo->is_aer && in_time)
		aer_watch_take_hit(&report->aer, item);
	if (memo->role.phase)
		report->out_of_memory |= !requests_take(&report->requests, memo->role, item);
}

static enum status status_of(const struct event_report *report)
{
	return report && !report->out_of_memory ? STATUS_OK : fail("out of memory for the report");
}

enum status event_report_open(struct event_report **opened, const struct capture *capture,
			      const struct selection *selection, struct findings *findings)
{
	struct event_report *report = calloc(1, sizeof(*report));

	*opened = report;
	if (!report)
		return status_of(report);
	if (event_stream_open(&report->stream, capture, selection, take_item, report))
		return STATUS_FAILED;
	report->aer.findings = findings;
	report->aer.firmware_severity = AER_UNCORRECTABLE;
	report->chart.start_ns = selection->time_ns.given ? selection->time_ns.first : 0;
	report->memos = calloc(report->stream.type_count, sizeof(*report->memos));
	report->out_of_memory = !report->memos || !requests_init(&report->requests, findings) ||
				!tally_init(&report->memory, TOTALS_MAX_MEMORY_ROWS);
	for (size_t i = 0; i < BREAKDOWNS; i++)
		report->out_of_memory |= !tally_init(&report->by[i], TOTALS_MAX_ROWS);
	for (size_t i = 0; report->memos && i < report->stream.type_count; i++) {
		const struct event_type *type = &report->stream.types[i];

		report->memos[i].is_aer = event_type_is(type, "ras:aer_event");
		report->memos[i].role = request_role_of(type);
	}
	return status_of(report);
}

enum status event_report_take(struct event_report *report, const struct piece *piece)
{
	if (piece->type == FRAME_AUX)
		report->trace_bytes[piece->place.kind < TRACE_KINDS ? piece->place.kind
								    : TRACE_NONE] +=
			piece->data.bytes;
	event_stream_take(&report->stream, piece);
	return status_of(report);
}

enum status event_report_finish(struct event_report *report)
{
	struct range time_ns = report->stream.selection->time_ns;
	uint64_t end_ns;

	event_stream_flush(&report->stream);
	end_ns = event_stream_end_ns(&report->stream);
	report->span_ns =
		time_ns.given ? MIN(end_ns, time_ns.last) - MIN(end_ns, time_ns.first) : end_ns;
	aer_watch_finish(&report->aer);
	requests_finish(&report->requests, event_stream_whole_ns(&report->stream));
	for (size_t i = 0; i < BREAKDOWNS; i++)
		tally_sort(&report->by[i]);
	tally_sort(&report->memory);
	return status_of(report);
}

bool event_report_is_empty(const struct event_report *report)
{
	return !report->samples && !report->log_lines;
}

void event_report_close(struct event_report *report)
{
	if (!report)
		return;
	for (size_t i = 0; i < BREAKDOWNS; i++)
		tally_free(&report->by[i]);
	for (size_t i = 0; i < report->memory.count; i++)
		distribution_free(&report->memory_cycles[i]);
	tally_free(&report->memory);
	requests_free(&report->requests);
	event_stream_close(&report->stream);
	free(report->memos);
	free(report);
}
