// SPDX-License-Identifier: MIT
#include "agent/desk/report/info/summary.h"

#include <stdlib.h>

#include "proto/codec/trace_kind.h"
#include "proto/format/log_line.h"
#include "proto/perf/perf_record.h"

#define GAPS_IN_MEMORY_BYTES ((size_t)256 << 10)

const struct dating_words dating_words[DATINGS] = {
	[DATED_BY_NODE] = { "node", "", NULL },
	[DATED_BY_COLLECTOR] = { "collector", "*",
				 "the node's clock was unset, so this is by the collector's" },
	[DATED_BY_STEP] = { "step", "~",
			    "the node's clock was unset, so this is by the time that it was then set to" },
	[DATED_BY_RECEIPT] = { "receipt", "?",
			       "the node's clock was unset, so this is when the collector received it" },
	[DATED_BY_NOTHING] = { "nothing", "!",
			       "the node's clock was unset, and nothing tells the true date" },
};

static void add_saturating(uint64_t *sum, uint64_t value)
{
	if (__builtin_add_overflow(*sum, value, sum))
		*sum = UINT64_MAX;
}

static void count_recording_loss(struct recording_loss *loss, const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);
	uint64_t first = take_u64(&body), second = take_u64(&body), third = take_u64(&body);

	if (record->type == PERF_RECORD_LOST)
		add_saturating(&loss->records, second);
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		add_saturating(&loss->samples, first);
	else if (record->type == PERF_RECORD_AUX && third & PERF_AUX_FLAG_TRUNCATED)
		loss->aux_truncations++;
}

static void count_records(struct summary *summary, struct span records)
{
	const struct event_table *table = &summary->capture->events;
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	summary->record_bytes += records.bytes;
	while (perf_record_take(&cursor, &record)) {
		if (record.type == PERF_RECORD_SAMPLE) {
			const struct event_entry *event = event_of_sample(table, record.body);

			summary->samples++;
			summary->exact_samples += !!(record.misc & PERF_RECORD_MISC_EXACT_IP);
			if (event)
				summary->event_samples[event - table->events]++;
		} else if (record.type == PERF_RECORD_COMPRESSED ||
			   record.type == PERF_RECORD_COMPRESSED2) {
			summary->compressed_records++;
		} else if (summary->capture->identity.origin == ORIGIN_REPLAY) {
			count_recording_loss(&summary->recording_loss, &record);
		}
	}
}

static void count_gap(struct summary *summary, const struct piece *piece)
{
	const struct gap *gap = &piece->gap;
	struct listed_gap listed;

	memset(&listed, 0, sizeof(listed));
	listed.gap = *gap;
	listed.time_ns = piece->time_ns;
	listed.source = piece->source;
	spill_append(&summary->gaps, &listed, sizeof(listed));
	if (gap->aux_bytes != GAP_UNKNOWN)
		add_saturating(&summary->lost_bytes, gap->aux_bytes);
	if (gap->records != GAP_UNKNOWN)
		add_saturating(&summary->lost_records, gap->records);
	summary->unsized_gaps += !gap_has_size(gap);
	summary->has_damage |= gap->cause == GAP_DAMAGE;
}

bool summary_lacks_names(const struct capture *capture)
{
	for (size_t i = 0; i < capture->events.event_count; i++)
		if (!capture->events.events[i].name[0])
			return true;
	return false;
}

enum status summary_begin(struct summary *summary, const struct capture *capture)
{
	*summary = (struct summary){
		.capture = capture,
		.event_samples = calloc(capture->events.event_count + 1, sizeof(uint64_t)),
		.gaps.memory_bytes = GAPS_IN_MEMORY_BYTES,
		.notes.memory_bytes = GAPS_IN_MEMORY_BYTES,
	};
	if (summary_lacks_names(capture)) {
		summary->types = event_types_build(capture);
		summary->type_count = capture->events.event_count;
	}
	return summary->event_samples && (summary->types || !summary->type_count)
		       ? STATUS_OK
		       : fail("out of memory");
}

const char *summary_event_name(const struct summary *summary, size_t index)
{
	return summary->types ? summary->types[index].name
			      : summary->capture->events.events[index].name;
}

void summary_take(struct summary *summary, const struct piece *piece)
{
	if (piece->type == FRAME_RECORDS) {
		count_records(summary, piece->data);
	} else if (piece->type == FRAME_LOG) {
		summary->record_bytes += piece->data.bytes;
		summary->log_lines += log_line_count(piece->data, NULL);
	} else if (piece->type == FRAME_COUNTERS) {
		summary->record_bytes += piece->data.bytes;
	} else if (piece->type == FRAME_NOTE) {
		summary_count_note(summary, piece);
	} else if (piece->type == FRAME_TRIGGER_HIT) {
		summary_count_hit(summary, piece);
	} else if (piece->type == FRAME_AUX) {
		uint32_t kind = piece->place.kind;

		summary->aux_bytes += piece->data.bytes;
		summary->trace_kinds |= 1u << (kind < TRACE_KINDS ? kind : TRACE_NONE);
	} else if (piece->type == FRAME_GAP) {
		count_gap(summary, piece);
	}
}

enum status summary_gather(struct summary *summary, struct reader *reader)
{
	struct piece piece;

	if (summary_begin(summary, reader_capture(reader)))
		return STATUS_FAILED;
	while (!summary->gaps.failed && reader_next(reader, &piece))
		summary_take(summary, &piece);
	return summary->gaps.failed || summary->notes.failed ? STATUS_FAILED
							     : reader_status(reader);
}

void summary_free(struct summary *summary)
{
	free(summary->event_samples);
	event_types_free(summary->types, summary->type_count);
	spill_free(&summary->gaps);
	spill_free(&summary->notes);
}

struct listed_gap summary_gap(struct summary *summary, uint64_t index)
{
	struct listed_gap listed;

	spill_read_at(&summary->gaps, index * sizeof(listed), &listed, sizeof(listed));
	return listed;
}

const char *summary_state(const struct summary *summary)
{
	if (summary->is_skimmed)
		return "unverified";
	if (summary->has_damage)
		return "damaged";
	if (summary->capture->arriving)
		return "receiving";
	if (summary->capture->damaged)
		return "unfinished";
	return summary->capture->partial ? "partial" : "complete";
}

uint64_t summary_duration_ns(const struct summary *summary)
{
	const struct capture *capture = summary->capture;

	return capture->has_id ? capture_since_start(capture, capture->last_ns) : 0;
}
