// SPDX-License-Identifier: MIT
#include "agent/desk/base/slice_info.h"
#include "agent/desk/report/info/summary.h"
#include "proto/codec/trace_kind.h"
#include "proto/format/counter.h"
#include "proto/perf/perf_file.h"

static void write_slice(const struct capture *capture, struct json *json)
{
	struct slice_info slice = slice_info_of(capture);
	char id[CAPTURE_ID_TEXT_SIZE];

	capture_id_text(&slice.whole_id, id);
	json_string(json, "slice", slice.is_slice ? slice.selection : NULL);
	json_string(json, "slice_of", slice.flags & SLICE_HAS_WHOLE_ID ? id : NULL);
}

void summary_write_identity_json(const struct summary *summary, struct json *json)
{
	const struct capture *capture = summary->capture;
	const struct identity *identity = &capture->identity;
	struct date date = capture_date(capture);
	char id[CAPTURE_ID_TEXT_SIZE];

	capture_id_text(&identity->id, id);
	json_string(json, "id", capture->has_id ? id : NULL);
	json_string(json, "path", capture->name);
	json_number(json, "files", capture->files);
	json_string(json, "origin", capture_origin_name(capture));
	write_slice(capture, json);
	json_string(json, "host", identity->host);
	json_string(json, "kernel", identity->kernel);
	json_string(json, "arch", identity->arch);
	summary_write_system_json(summary, json);
	json_string(json, "tool", identity->tool);
	json_number_or_null(json, "start_ns", identity->start_ns, capture->has_id);
	json_number_or_null(json, "start_wall_ns", identity->start_wall_ns, capture->has_id);
	json_number_or_null(json, "date_ns", date.wall_ns,
			    capture->has_id && date.by != DATED_BY_NOTHING);
	json_string(json, "dated_by", capture->has_id ? dating_words[date.by].key : NULL);
	json_bool(json, "clock_unset", date.by != DATED_BY_NODE);
	json_number_or_null(json, "collector_wall_ns", capture->receipt.collector_ns,
			    capture->has_receipt);
	json_number_or_null(json, "agent_wall_ns", capture->receipt.agent_ns, capture->has_receipt);
	json_signed_or_null(json, "clock_offset_ns", capture->receipt.offset_ns,
			    capture->receipt.has_offset);
	json_number_or_null(json, "clock_error_ns", capture->receipt.error_ns,
			    capture->receipt.has_offset);
	json_number_or_null(json, "duration_ns", summary_duration_ns(summary), capture->has_id);
}

static void write_events(const struct summary *summary, struct json *json)
{
	const struct event_table *table = &summary->capture->events;

	json_begin_array(json, "events");
	for (size_t i = 0; i < table->event_count; i++) {
		const struct event_entry *event = &table->events[i];

		json_begin_object(json, NULL);
		json_string(json, "name", summary_event_name(summary, i));
		json_number(json, "type", perf_attr_from(event->attr).type);
		json_number(json, "config", perf_attr_from(event->attr).config);
		json_string(json, "filter", table->filters[i].text);
		json_number(json, "samples", summary->event_samples[i]);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "trace_kinds");
	for (uint32_t kind = 0; kind < TRACE_KINDS; kind++)
		if (summary->trace_kinds >> kind & 1)
			json_string(json, NULL, trace_kind(kind)->name);
	json_end_array(json);
}

static void write_counters(const struct summary *summary, struct json *json)
{
	struct cursor cursor =
		cursor_over(description_find(&summary->capture->description, SECTION_COUNTERS, 0));
	struct counter_entry entry;

	json_begin_array(json, "counters");
	for (size_t i = 0; i < MAX_COUNTERS && counter_entry_take(&cursor, &entry); i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", entry.name);
		json_string(json, "unit", entry.unit[0] ? entry.unit : NULL);
		json_number(json, "interval_ns", entry.interval_ns);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_gap(const struct summary *summary, const struct listed_gap *listed,
		      struct json *json)
{
	const struct gap *gap = &listed->gap;
	const struct source_entry *source =
		source_with_number(&summary->capture->events, listed->source);

	json_begin_object(json, NULL);
	json_string(json, "cause", gap_cause_name(gap->cause));
	json_number_or_null(json, "source", listed->source, gap_has_source(gap));
	json_string(json, "source_name", source && gap_has_source(gap) ? source->name : NULL);
	json_number(json, "since_ns", gap->since_ns);
	json_number(json, "time_ns", listed->time_ns);
	json_number_or_null(json, "bytes", gap->aux_bytes, gap->aux_bytes != GAP_UNKNOWN);
	json_number_or_null(json, "records", gap->records, gap->records != GAP_UNKNOWN);
	json_number_or_null(json, "aux_offset", gap->aux_offset, gap->aux_offset != GAP_UNKNOWN);
	json_number(json, gap_has_source(gap) ? "occurrences" : "missing_frames", gap->occurrences);
	json_end_object(json);
}

static void write_loss(struct summary *summary, struct json *json)
{
	json_number(json, "lost_bytes", summary->lost_bytes);
	json_number(json, "lost_records", summary->lost_records);
	json_begin_array(json, "gaps");
	for (uint64_t i = 0; i < summary->capture->gaps && !json->out->error; i++) {
		struct listed_gap listed = summary_gap(summary, i);

		write_gap(summary, &listed, json);
	}
	json_end_array(json);
	json_begin_object(json, "recording_loss");
	json_number(json, "records", summary->recording_loss.records);
	json_number(json, "samples", summary->recording_loss.samples);
	json_number(json, "aux_truncations", summary->recording_loss.aux_truncations);
	json_end_object(json);
}

static void write_head(const struct summary *summary, struct json *json)
{
	const struct capture *capture = summary->capture;

	summary_write_identity_json(summary, json);
	json_string(json, "agent", capture->agent[0] ? capture->agent : NULL);
	json_bool(json, "verified", !summary->is_skimmed);
	json_string(json, "state", summary_state(summary));
	if (summary->is_skimmed)
		json_string(json, "complete", NULL);
	else
		json_bool(json, "complete", capture_is_complete(capture));
}

void summary_write_brief_json(const struct summary *summary, struct json *json)
{
	json_begin_object(json, NULL);
	write_head(summary, json);
	json_begin_array(json, "events");
	for (size_t i = 0; i < summary->capture->events.event_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", summary_event_name(summary, i));
		json_end_object(json);
	}
	json_end_array(json);
	if (!summary->trigger_is_unknown)
		summary_write_cause_json(summary, json);
	json_number(json, "stored_bytes", summary->capture->stored_bytes);
	json_end_object(json);
}

void summary_write_json(struct summary *summary, struct json *json)
{
	const struct capture *capture = summary->capture;

	json_begin_object(json, NULL);
	write_head(summary, json);
	json_bool(json, "partial", capture->partial);
	json_number(json, "first_seq", capture->first_seq);
	json_number(json, "frames", capture->frames);
	write_events(summary, json);
	write_counters(summary, json);
	summary_write_hardware_json(summary, json);
	summary_write_notes_json(summary, json);
	json_number(json, "aux_bytes", summary->aux_bytes);
	json_number(json, "record_bytes", summary->record_bytes);
	json_number(json, "samples", summary->samples);
	json_number(json, "exact_ip_samples", summary->exact_samples);
	json_number(json, "log_lines", summary->log_lines);
	json_number(json, "compressed_records", summary->compressed_records);
	json_number(json, "stored_bytes", capture->stored_bytes);
	write_loss(summary, json);
	json_end_object(json);
}
