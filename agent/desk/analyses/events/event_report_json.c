// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/events/event_totals.h"

static void write_line(void *json, const char *line)
{
	json_string(json, NULL, line);
}

static void write_breakdown(const struct event_report *report, enum breakdown by, struct json *json,
			    size_t most_rows)
{
	static const struct {
		char key[sizeof("by_device")], group[sizeof("system")];
	} keys[] = {
		{ "by_event", "pmu" }, { "by_pmu", "" }, { "by_cpu", "" }, { "by_device", "system" }
	};
	const struct tally *tally = &report->by[by];

	json_begin_array(json, keys[by].key);
	for (size_t i = 0; i < MIN(tally->count, most_rows); i++) {
		const struct tally_row *row = &tally->rows[i];

		json_begin_object(json, NULL);
		json_string(json, "name", row->name);
		if (keys[by].group[0])
			json_string(json, keys[by].group, row->group);
		json_number(json, "count", row->count);
		if (report->span_ns)
			json_real(json, "per_second", report_rate(report, row->count));
		else
			json_string(json, "per_second", NULL);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_requests(struct requests *requests, struct json *json, size_t most_rows)
{
	static const char keys[REQUEST_COUNTS][sizeof("unmatched_results")] = {
		[REQUESTS_ISSUED] = "issued",
		[REQUESTS_COMPLETED] = "completed",
		[REQUESTS_UNFINISHED] = "unfinished",
		[REQUESTS_IN_FLIGHT] = "in_flight_at_end",
		[REQUESTS_CUT] = "cut_by_gaps",
		[REQUESTS_REISSUED] = "reissued",
		[REQUESTS_UNTRACKED] = "untracked",
		[REQUESTS_FAILED] = "failed",
		[REQUESTS_TIMED_OUT] = "timeouts",
		[REQUESTS_UNMATCHED] = "unmatched_results",
		[REQUESTS_MOST_IN_FLIGHT] = "most_in_flight",
	};
	const struct tally_row *row = requests->rows.rows;

	json_begin_array(json, "requests");
	for (size_t i = 0; i < MIN(requests->rows.count, most_rows) && row->count; i++, row++) {
		struct request_device *device = &requests->devices[row->index];

		json_begin_object(json, NULL);
		json_string(json, "kind", row->group);
		json_string(json, "device", row->name);
		for (size_t count = 0; count < REQUEST_COUNTS; count++)
			json_number(json, keys[count], device->counts[count]);
		distribution_write_json(&device->latency_ns, json, "latency_ns");
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_memory(struct event_report *report, struct json *json, size_t most_rows)
{
	json_begin_array(json, "memory");
	for (size_t i = 0; i < MIN(report->memory.count, most_rows); i++) {
		struct tally_row row = report->memory.rows[i];
		const char *level = memory_row_split(&row);

		json_begin_object(json, NULL);
		json_string(json, "pmu", row.group);
		json_string(json, "operation", row.name[0] ? row.name : NULL);
		json_string(json, "level", level[0] ? level : NULL);
		json_number(json, "samples", row.count);
		distribution_write_json(&report->memory_cycles[row.index], json, "latency_cycles");
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_advice(const struct event_report *report, struct json *json)
{
	json_begin_array(json, "traces");
	for (uint32_t kind = 0; kind < TRACE_KINDS; kind++) {
		if (!report_has_trace(report, kind))
			continue;
		json_begin_object(json, NULL);
		json_string(json, "kind", trace_kind(kind)->name);
		json_number(json, "bytes", report->trace_bytes[kind]);
		json_begin_array(json, "commands");
		report_list_decoding(report, kind, write_line, json);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
	if (report->stream.compressed_records) {
		json_begin_object(json, "compressed");
		json_number(json, "records", report->stream.compressed_records);
		json_begin_array(json, "commands");
		report_list_unpacking(report, write_line, json);
		json_end_array(json);
		json_end_object(json);
	} else {
		json_string(json, "compressed", NULL);
	}
	json_begin_array(json, "event_limits");
	report_list_limits(report, write_line, json);
	json_end_array(json);
}

void event_report_write_json(struct event_report *report, struct json *json, size_t most_rows,
			     bool for_page)
{
	json_number(json, "samples", report->samples);
	json_number(json, "log_lines", report->log_lines);
	json_number(json, "span_ns", report->span_ns);
	for (enum breakdown by = 0; by < BREAKDOWNS; by++)
		write_breakdown(report, by, json, most_rows);
	write_requests(&report->requests, json, most_rows);
	write_memory(report, json, most_rows);
	write_advice(report, json);
	if (for_page)
		event_chart_write_json(&report->chart, &report->by[BY_EVENT], json);
}
