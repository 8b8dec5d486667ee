// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/base/slice_info.h"
#include "agent/desk/base/wording.h"
#include "agent/desk/report/info/summary.h"
#include "proto/base/text.h"
#include "proto/codec/trace_kind.h"
#include "proto/format/counter.h"
#include "proto/perf/perf_file.h"

#define CAUSE_COLUMNS  16
#define SOURCE_COLUMNS 24
#define EVENT_COLUMNS  32

void summary_write_foreign_line(struct writer *out, const char *label, const char *text)
{
	if (!text[0])
		return;
	write_format(out, SUMMARY_LABEL, label);
	write_printable(out, text, 0);
	write_string(out, "\n");
}

static void write_clock_offset(const struct receipt *receipt, struct writer *out)
{
	bool is_behind = receipt->offset_ns < 0;
	uint64_t offset_ns = (uint64_t)receipt->offset_ns;

	write_format(out, SUMMARY_LABEL "%s %s the collector's, give or take %s\n", "clock",
		     duration_text(is_behind ? -offset_ns : offset_ns).text,
		     is_behind ? "behind" : "ahead of", duration_text(receipt->error_ns).text);
}

static void write_start(const struct summary *summary, struct writer *out)
{
	struct date date = capture_date(summary->capture);

	write_format(out, SUMMARY_LABEL "%s%s UTC, for %s\n", "started",
		     date.by == DATED_BY_RECEIPT ? "no later than " : "",
		     wall_text(date.wall_ns).text,
		     duration_text(summary_duration_ns(summary)).text);
	if (date.by != DATED_BY_NODE)
		write_format(out, SUMMARY_LABEL "%s\n", "", dating_words[date.by].meaning);
}

static void write_identity(const struct summary *summary, struct writer *out)
{
	const struct capture *capture = summary->capture;
	struct slice_info slice = slice_info_of(capture);
	char id[CAPTURE_ID_TEXT_SIZE];

	capture_id_text(&capture->identity.id, id);
	if (capture->has_id)
		write_format(out, SUMMARY_LABEL "%s (%s)\n", "capture", id,
			     capture_origin_name(capture));
	write_format(out, SUMMARY_LABEL, "file");
	write_printable(out, capture->name, 0);
	if (capture->files > 1)
		write_format(out, " and %zu more", capture->files - 1);
	write_string(out, capture->is_perf_data ? " (perf.data)\n" : "\n");
	if (slice.is_slice) {
		write_format(out, SUMMARY_LABEL, "slice");
		slice_info_write(&slice, out);
		write_string(out, "\n");
	}
	summary_write_foreign_line(out, "agent", capture->agent);
	summary_write_foreign_line(out, "host", capture->identity.host);
	summary_write_foreign_line(out, "kernel", capture->identity.kernel);
	summary_write_foreign_line(out, "arch", capture->identity.arch);
	summary_write_system(summary, out);
	if (capture->has_id)
		write_start(summary, out);
	if (capture->has_receipt)
		write_format(out, SUMMARY_LABEL "%s UTC, when the agent's clock read %s\n",
			     "received", wall_text(capture->receipt.collector_ns).text,
			     wall_text(capture->receipt.agent_ns).text);
	if (capture->receipt.has_offset)
		write_clock_offset(&capture->receipt, out);
}

static void write_events(const struct summary *summary, struct writer *out)
{
	const struct event_table *table = &summary->capture->events;
	bool is_slice = slice_info_of(summary->capture).is_slice;
	const char *label = "events";

	for (size_t i = 0; i < table->event_count; i++) {
		uint64_t samples = summary->event_samples[i];

		if (is_slice && !strcmp(summary_event_name(summary, i), CUT_EVENT_NAME))
			continue;
		write_format(out, SUMMARY_LABEL, label);
		label = "";
		write_printable(out, summary_event_name(summary, i), samples ? EVENT_COLUMNS : 0);
		if (samples)
			write_format(out, " %" PRIu64 " sample%s", samples, plural(samples));
		write_string(out, "\n");
		if (!table->filters[i].text)
			continue;
		write_format(out, SUMMARY_LABEL "  if ", "");
		write_printable(out, table->filters[i].text, 0);
		write_string(out, "\n");
	}
}

static void write_counters(const struct summary *summary, struct writer *out)
{
	struct cursor cursor =
		cursor_over(description_find(&summary->capture->description, SECTION_COUNTERS, 0));
	struct counter_entry entry;

	for (size_t i = 0; i < MAX_COUNTERS && counter_entry_take(&cursor, &entry); i++) {
		write_format(out, SUMMARY_LABEL, i ? "" : "counters");
		write_printable(out, entry.name, EVENT_COLUMNS);
		write_format(out, " every %s%s", duration_text(entry.interval_ns).text,
			     entry.unit[0] ? ", in " : "");
		write_printable(out, entry.unit, 0);
		write_string(out, "\n");
	}
}

static void write_sizes(const struct summary *summary, struct writer *out)
{
	uint64_t raw = summary->aux_bytes + summary->record_bytes;
	uint64_t stored = summary->capture->stored_bytes;

	if (summary->trace_kinds) {
		write_format(out, SUMMARY_LABEL "%s", "trace", size_text(summary->aux_bytes).text);
		for (uint32_t kind = 0; kind < TRACE_KINDS; kind++)
			if (summary->trace_kinds >> kind & 1)
				write_format(out, ", %s", trace_kind(kind)->name);
		write_string(out, "\n");
	}
	write_format(out, SUMMARY_LABEL "%s, %" PRIu64 " sample%s", "records",
		     size_text(summary->record_bytes).text, summary->samples,
		     plural(summary->samples));
	if (summary->samples)
		write_format(out, ", %" PRIu64 "%% with an exact IP",
			     summary->exact_samples * PERCENT / summary->samples);
	if (summary->log_lines)
		write_format(out, ", %" PRIu64 " kernel log line%s", summary->log_lines,
			     plural(summary->log_lines));
	if (summary->compressed_records)
		write_string(out, ", not counting those that perf record -z compressed");
	write_format(out, "\n" SUMMARY_LABEL "%s", "stored", size_text(stored).text);
	if (raw > stored)
		write_format(out, ", %sx smaller", ratio_text(raw, stored).text);
	write_string(out, "\n");
}

static void write_state(const struct summary *summary, struct writer *out)
{
	const struct recording_loss *earlier = &summary->recording_loss;
	const struct capture *capture = summary->capture;

	write_format(out, SUMMARY_LABEL "%s", "state", summary_state(summary));
	if (capture->partial)
		write_format(out,
			     ", %" PRIu64 " frame%s from number %" PRIu64 " of a longer capture",
			     capture->frames, plural(capture->frames), capture->first_seq);
	if (capture->description_damaged)
		write_string(out, ", and a part of its description is missing");
	write_string(out, "\n");
	if (earlier->records || earlier->samples || earlier->aux_truncations)
		write_format(out,
			     SUMMARY_LABEL "perf's recording had lost %" PRIu64
					   " record%s and %" PRIu64 " sample%s, with %" PRIu64
					   " AUX truncation%s\n",
			     "earlier", earlier->records, plural(earlier->records),
			     earlier->samples, plural(earlier->samples), earlier->aux_truncations,
			     plural(earlier->aux_truncations));
}

static void write_gap(const struct capture *capture, const struct listed_gap *listed,
		      struct writer *out)
{
	const struct gap *gap = &listed->gap;
	uint64_t ms = capture_since_start(capture, gap->since_ns) / NS_PER_MS;
	struct short_text number, time = { "-" };

	if (capture->has_id)
		snprintf(time.text, sizeof(time.text), "+%" PRIu64 ".%03u s", ms / 1000,
			 (unsigned int)(ms % 1000));
	write_format(out, "  %12s  %-*s", time.text, CAUSE_COLUMNS, gap_cause_name(gap->cause));
	write_printable(out, gap_source_name(capture, gap, listed->source, &number),
			SOURCE_COLUMNS);
	write_string(out, " ");
	write_gap_size(gap, out);
	write_string(out, "\n");
}

static void write_loss(struct summary *summary, struct writer *out)
{
	uint64_t gaps = summary->capture->gaps;

	if (!gaps) {
		write_format(out, SUMMARY_LABEL "none\n", "loss");
		return;
	}
	write_format(out, SUMMARY_LABEL "%" PRIu64 " gap%s", "loss", gaps, plural(gaps));
	if (summary->lost_bytes)
		write_format(out, ", %s of trace", size_text(summary->lost_bytes).text);
	if (summary->lost_records)
		write_format(out, ", %" PRIu64 " record%s", summary->lost_records,
			     plural(summary->lost_records));
	if (summary->unsized_gaps)
		write_format(out, ", %" PRIu64 " of unknown size", summary->unsized_gaps);
	write_string(out, "\n");
	for (uint64_t i = 0; i < gaps && !out->error; i++) {
		struct listed_gap listed = summary_gap(summary, i);

		write_gap(summary->capture, &listed, out);
	}
}

void summary_write_text(struct summary *summary, struct writer *out)
{
	write_identity(summary, out);
	write_events(summary, out);
	write_counters(summary, out);
	summary_write_knobs(summary, out);
	summary_write_notes(summary, out);
	write_sizes(summary, out);
	write_state(summary, out);
	write_loss(summary, out);
}
