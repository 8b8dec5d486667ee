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
	json_string(json, "trigger", summary->trigger.note.kind ? summary->trigger.text : NULL);
	json_number_or_null(json, "trigger_ns", summary->trigger.note.time_ns,
			    summary->trigger.note.kind);
	json_string(json, "reason", summary->reason[0] ? summary->reason : NULL);
	json_number(json, "aux_bytes", summary->aux_bytes);
	json_number(json, "samples", summary->samples);
	json_number(json, "lost_bytes", summary->lost_bytes);
	json_number(json, "lost_records", summary->lost_records);
	json_end_object(json);
}

static void write_finding(const struct analysis_context *context, const struct finding_kind *kind,
			  const struct finding *finding, struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "kind", kind->key);
	json_string(json, "text", finding->text);
	json_string(json, "device", finding->device[0] ? finding->device : NULL);
	json_number_or_null(json, "entry", finding->entry, finding->has_entry);
	json_number_or_null(json, "ticks", finding->ticks, finding->has_entry);
	json_number_or_null(json, "time_ns", finding->time_ns, finding->has_time);
	for_each_analysis(each, context, write_finding_json)
		each->row->write_finding_json(each, finding, json);
	json_end_object(json);
}

static void write_findings(const struct analysis_context *context, struct json *json,
			   size_t most_rows)
{
	json_begin_object(json, "finding_counts");
	for_each_finding_list(list, &context->findings)
		json_number(json, list->kind->key, list->count);
	json_end_object(json);
	json_begin_array(json, "findings");
	for_each_finding_list(list, &context->findings)
		for (size_t i = 0; i < MIN(list->kept_count, most_rows); i++)
			write_finding(context, list->kind, &list->kept[i], json);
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
	write_findings(context, &json, form.most_rows);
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
