// SPDX-License-Identifier: MIT
/* The report as JSON, by itself or inside the page. */
#include "agent/desk/report/page/page.h"
#include "agent/desk/report/report.h"

#define PAGE_ROWS 512

struct form {
	size_t most_rows;
	bool for_page;
};

static void write_capture(const struct summary *summary, struct json *json)
{
	json_begin_object(json, "capture");
	summary_write_identity_json(summary, json);
	json_string(json, "state", summary_state(summary));
	summary_write_cause_json(summary, json);
	json_number(json, "aux_bytes", summary->aux_bytes);
	json_number(json, "samples", summary->samples);
	json_number(json, "lost_bytes", summary->lost_bytes);
	json_number(json, "lost_records", summary->lost_records);
	json_end_object(json);
}

static void write_nearby(const struct nearby_events *nearby, struct json *json)
{
	json_begin_array(json, "events");
	for (size_t i = 0; nearby && i < nearby->count; i++) {
		json_begin_object(json, NULL);
		json_number(json, "time_ns", nearby->lines[i].time_ns);
		json_string(json, "line", nearby->lines[i].text);
		json_bool(json, "is_centre", nearby->lines[i].is_centre);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_finding(const struct report *report, const struct placed_finding *placed,
			  struct json *json)
{
	const struct finding *finding = placed->finding;
	bool has_repeats = finding->count > 1;

	json_begin_object(json, NULL);
	json_string(json, "kind", placed->kind->key);
	json_string(json, "text", finding->text);
	json_string(json, "device", finding->device[0] ? finding->device : NULL);
	json_number_or_null(json, "entry", finding->entry, finding->has_entry);
	json_number_or_null(json, "ticks", finding->ticks, finding->has_entry);
	json_number_or_null(json, "time_ns", finding->time_ns, finding->has_time);
	json_string(json, "task", finding->task[0] ? finding->task : NULL);
	json_number_or_null(json, "tid", finding->tid, finding->tid);
	json_number(json, "count", finding->count);
	json_number_or_null(json, "first_ns", has_repeats ? finding->first_ns : finding->time_ns,
			    finding->has_time);
	json_number_or_null(json, "last_ns", has_repeats ? finding->last_ns : finding->time_ns,
			    finding->has_time);
	json_number_or_null(json, "duration_ns", finding->worst_ns, finding->worst_ns);
	json_number_or_null(json, "lost_ns", finding->lost_ns, finding->lost_ns);
	write_nearby(placed->nearby, json);
	for_each_analysis(each, &report->context, write_finding_json)
		each->row->write_finding_json(each, finding, json);
	json_end_object(json);
}

/* The place that a finding has in the array, from which the least of each kind may be left out. */
static size_t index_of(const struct finding_order *order, const struct placed_finding *placed,
		       size_t most_rows)
{
	size_t index = 0;

	for (const struct placed_finding *each = order->by_time; each < placed; each++)
		index += each->worst_of_kind < most_rows;
	return index;
}

static void write_findings(const struct report *report, struct json *json, size_t most_rows)
{
	const struct finding_order *order = &report->order;

	json_begin_object(json, "finding_counts");
	for_each_finding_list(list, &report->context.findings)
		json_number(json, list->kind->key, list->count);
	json_end_object(json);
	json_begin_array(json, "findings");
	for (size_t i = 0; i < order->count; i++)
		if (order->by_time[i].worst_of_kind < most_rows)
			write_finding(report, &order->by_time[i], json);
	json_end_array(json);
	json_begin_array(json, "summary");
	for (size_t i = 0; i < order->count; i++)
		if (order->worst_first[i]->worst_of_kind < most_rows)
			json_number(json, NULL, index_of(order, order->worst_first[i], most_rows));
	json_end_array(json);
}

static void write_checks(const struct analysis_context *context, struct json *json)
{
	json_begin_array(json, "checks");
	for (size_t i = 0; i < context->check_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "subject", context->checks[i].subject);
		json_string(json, "events", context->checks[i].events);
		json_string(json, "preset", context->checks[i].preset);
		json_bool(json, "checked", context->checks[i].is_done);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_object(struct report *report, struct writer *out, struct form form)
{
	const struct analysis_context *context = &report->context;
	struct json json = { .out = out, .compact = form.for_page };

	json_begin_object(&json, NULL);
	write_capture(&report->summary, &json);
	json_string(&json, "selection",
		    context->selection->text[0] ? context->selection->text : NULL);
	write_findings(report, &json, form.most_rows);
	write_checks(context, &json);
	json_begin_array(&json, "not_seen");
	for_each_analysis(each, context, list_not_seen)
		each->row->list_not_seen(each, write_json_sentence, &json);
	json_end_array(&json);
	for_each_analysis(each, context, write_json)
		each->row->write_json(each, &json, form.most_rows);
	json_begin_array(&json, "event_limits");
	analyses_list_limits(context, write_json_sentence, &json);
	json_end_array(&json);
	for_each_analysis(each, context, write_page_json) {
		if (form.for_page)
			each->row->write_page_json(each, &json, form.most_rows);
	}
	json_end_object(&json);
}

void report_write_json(struct report *report, struct writer *out)
{
	write_object(report, out, (struct form){ SIZE_MAX, false });
}

static void write_page(struct report *report, struct writer *out, size_t most_rows)
{
	page_write_opening(out);
	write_object(report, out, (struct form){ most_rows, true });
	page_write_closing(out);
}

/* Writes the page, and shortens the report's lists until it fits in PAGE_MAX_BYTES. */
void report_write_page(struct report *report, struct writer *out)
{
	size_t rows = PAGE_ROWS;

	for (uint8_t buffer[KIB]; rows > 1; rows /= 2) {
		struct writer measure = writer_over(-1, buffer, sizeof(buffer));

		write_page(report, &measure, rows);
		if (measure.position <= PAGE_MAX_BYTES)
			break;
	}
	write_page(report, out, rows);
}
