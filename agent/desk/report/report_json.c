// SPDX-License-Identifier: MIT
/* The report as JSON, by itself or inside the page. */
#include "agent/desk/report/page/page.h"
#include "agent/desk/report/remarks.h"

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

static void write_finding(const struct report *report, enum finding_kind kind,
			  const struct finding *finding, struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "kind", finding_key(kind));
	json_string(json, "text", finding->text);
	json_string(json, "device", finding->device[0] ? finding->device : NULL);
	json_number_or_null(json, "entry", finding->entry, finding->has_entry);
	json_number_or_null(json, "ticks", finding->ticks, finding->has_entry);
	json_number_or_null(json, "time_ns", finding->time_ns, finding->has_time);
	if (report->surroundings && finding->has_entry)
		surroundings_write_json(report->surroundings, json, "context", finding->entry);
	json_end_object(json);
}

static void write_findings(const struct report *report, struct json *json, size_t most_rows)
{
	const struct findings *findings = &report->findings;

	json_begin_object(json, "finding_counts");
	for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
		json_number(json, finding_key(kind), findings->counts[kind]);
	json_end_object(json);
	json_begin_array(json, "findings");
	for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
		for (size_t i = 0; i < MIN(findings_kept(findings, kind), most_rows); i++)
			write_finding(report, kind, &findings->kept[kind][i], json);
	json_end_array(json);
}

static void write_blind_spot(void *json, const char *sentence)
{
	json_string(json, NULL, sentence);
}

static void write_object(struct report *report, struct writer *out, struct form form)
{
	struct json json = { .out = out, .compact = form.for_page };

	json_begin_object(&json, NULL);
	write_capture(&report->summary, &json);
	json_string(&json, "selection",
		    report->selection->text[0] ? report->selection->text : NULL);
	write_findings(report, &json, form.most_rows);
	json_begin_array(&json, "not_seen");
	remark_on_blind_spots(report, write_blind_spot, &json);
	json_end_array(&json);
	report_write_traffic_json(report, &json, form.most_rows);
	event_report_write_json(report->events, &json, form.most_rows, form.for_page);
	if (report->charts) {
		struct line_layout layout = line_layout_for(report->tlps, false);
		char heading[TLP_LINE_SIZE];

		spell_tlp_heading(heading, &layout, report->selection);
		json_string(&json, "context_heading", heading);
		charts_write_json(report->charts, &json, form.most_rows);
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

/* The lists get shorter until the page fits. */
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
