// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/drain.h"

#include "agent/node/source/perf/aux_drain.h"
#include "agent/node/source/perf/block_guard.h"
#include "platform/base/clock.h"
#include "proto/perf/perf_record.h"

#define IDENTIFIER_FROM_END 8 /* In a record that is no sample. */

/* What the records of one piece say was lost. */
struct losses {
	struct gap records, samples, trace;
};

static void note(struct gap *gap, uint64_t time_ns)
{
	if (!gap->occurrences++)
		gap->since_ns = time_ns;
}

static void restore_id(const struct buffer *buffer, uint8_t *field)
{
	for_each_handle(handle, buffer) {
		if (handle->epoch_id == load_le64(field)) {
			store_le64(field, handle->id);
			return;
		}
	}
}

/* body points to the same bytes as the record's body, but may be written. */
static void restore_ids(const struct buffer *buffer, const struct perf_record *record,
			uint8_t *body)
{
	if (record->type == PERF_RECORD_SAMPLE || record->type == PERF_RECORD_LOST)
		restore_id(buffer, body);
	if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE)
		restore_id(buffer, body + sizeof(uint64_t));
	if (record->type != PERF_RECORD_SAMPLE)
		restore_id(buffer, body + record->body.bytes - IDENTIFIER_FROM_END);
}

/*
 * Events with a frequency get no notice. Throttling is how the kernel finds their period, and each
 * sample carries its own.
 */
static void say_throttled(const struct buffer *buffer, uint64_t id)
{
	static bool said;

	for (const struct handle *handle = buffer->handles;
	     !said && handle < buffer->handles + buffer->handle_count; handle++) {
		if (handle->id != id || handle->event->attr.flags & ATTR_FREQ)
			continue;
		said = true;
		say("%s: the kernel is skipping samples, which come faster than kernel.perf_event_max_sample_rate",
		    handle->event->name);
		hint("raise -c; the capture has a THROTTLE record for each pause");
	}
}

/*
 * A gap may have listed some of this loss already. The record keeps only the rest of its count, or
 * perf would add that part twice.
 */
static void inspect_lost(struct buffer *buffer, uint8_t *count, uint64_t time_ns, struct gap *gap)
{
	uint64_t records = lost_records_announced(&buffer->lost, load_le64(count));

	store_le64(count, records);
	gap->records += records;
	if (records)
		note(gap, time_ns);
}

static void inspect(struct buffer *buffer, const struct perf_record *record, uint8_t *body,
		    struct losses *losses)
{
	uint64_t time_ns = live_record_time_ns(record);

	buffer->lost.largest_record = MAX(buffer->lost.largest_record, record->whole.bytes);
	if (buffer->epoch)
		restore_ids(buffer, record, body);
	if (record->type == PERF_RECORD_SAMPLE) {
		if (buffer->stacks)
			stack_watch_sample(buffer->stacks, buffer, record);
		return;
	}
	if (record->type == PERF_RECORD_AUX && buffer_has_tracer(buffer)) {
		if (aux_inspect_record(buffer, body, time_ns, &losses->trace))
			note(&losses->trace, time_ns);
	} else if (record->type == PERF_RECORD_THROTTLE) {
		say_throttled(buffer, load_le64(body + sizeof(uint64_t)));
	} else if (record->type == PERF_RECORD_LOST) {
		inspect_lost(buffer, body + sizeof(uint64_t), time_ns, &losses->records);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		losses->samples.records += load_le64(body);
		note(&losses->samples, time_ns);
	}
}

static void list_loss(const struct buffer *buffer, struct recorder *recorder, struct gap gap,
		      bool in_records)
{
	gap.flags |= in_records ? GAP_IN_RECORDS : 0;
	if (gap.occurrences)
		recorder_gap(recorder, buffer->source, gap);
}

/* Moves as many whole records as make one piece. Returns false at one that is past until_ns. */
static bool drain_piece(struct buffer *buffer, struct recorder *recorder, uint8_t *scratch,
			uint64_t head, uint64_t until_ns)
{
	struct losses losses = {
		.records = { .cause = GAP_KERNEL_LOSS, .aux_offset = GAP_UNKNOWN },
		.samples = { .cause = GAP_KERNEL_LOSS,
			     .flags = GAP_HAD_ROOM,
			     .aux_offset = GAP_UNKNOWN },
	};
	struct piece piece = { .type = FRAME_RECORDS,
			       .source = buffer->source,
			       .data = { scratch } };
	uint64_t tail = buffer->map.data.tail;
	struct cursor cursor = { scratch, (size_t)MIN(head - tail, recorder->piece_bytes), false };
	struct perf_record record;
	size_t taken = 0;
	bool in_time = true, stored = false;

	kernel_ring_copy(&buffer->map.data, scratch, cursor.left);
	/* A break in the trace ends the piece, so that each has a gap with its own offset. */
	while (!losses.trace.occurrences && perf_record_take(&cursor, &record) &&
	       (in_time = live_record_time_ns(&record) <= until_ns)) {
		taken += record.whole.bytes;
		if (buffer->handles->event->sifted && !task_sieve_keeps(buffer, &record))
			continue;
		inspect(buffer, &record, scratch + (record.body.data - scratch), &losses);
		if (record.whole.data != scratch + piece.data.bytes)
			memmove(scratch + piece.data.bytes, record.whole.data, record.whole.bytes);
		piece.data.bytes += record.whole.bytes;
	}
	if (taken) {
		/* The kernel can have seen the old tail until the new one is stored. */
		perf_map_release_data(&buffer->map, tail + taken);
		piece.overflowed = lost_records_note_full(buffer, tail);
		stored = piece.data.bytes && recorder_add(recorder, &piece);
	} else if (in_time) {
		/* Not a record: there is no telling where the next one starts. */
		perf_map_release_data(&buffer->map, head);
		losses.records.records = GAP_UNKNOWN;
		note(&losses.records, 0);
	}
	list_loss(buffer, recorder, losses.records, stored);
	list_loss(buffer, recorder, losses.samples, stored);
	if (buffer_has_tracer(buffer) && losses.trace.cause == GAP_RESTART) {
		/*
		 * No flag in a record tells of it, so readers go by the gap's place in the trace.
		 */
		aux_drain(buffer, recorder, losses.trace.aux_offset - buffer->aux_base);
		stored = false;
	}
	list_loss(buffer, recorder, losses.trace, stored);
	return in_time;
}

void buffer_drain_until(struct buffer *buffer, struct recorder *recorder, uint8_t *scratch,
			uint64_t until_ns)
{
	uint64_t head = buffer->map.control ? perf_map_data_head(&buffer->map) : 0;

	while (buffer->map.data.tail < head &&
	       drain_piece(buffer, recorder, scratch, head, until_ns))
		continue;
}

void buffer_drain(struct buffer *buffer, struct recorder *recorder, uint8_t *scratch)
{
	bool has_area = buffer_has_tracer(buffer) && buffer->map.aux.storage;
	uint64_t limit = has_area ? block_guard_check(buffer) : 0;

	buffer_drain_until(buffer, recorder, scratch, CLOCK_NEVER);
	if (!has_area)
		return;
	aux_drain(buffer, recorder, limit);
	block_guard_place(buffer);
}

uint64_t buffer_oldest_ns(const struct buffer *buffer, uint8_t *scratch)
{
	uint64_t head = buffer->map.control ? perf_map_data_head(&buffer->map) : 0;
	struct cursor cursor = { scratch, 0, false };
	struct perf_record record;

	if (head <= buffer->map.data.tail)
		return CLOCK_NEVER;
	kernel_ring_copy(&buffer->map.data, scratch, PERF_RECORD_HEADER_BYTES);
	cursor.left = (size_t)MIN(
		head - buffer->map.data.tail,
		perf_record_claimed_bytes((struct span){ scratch, PERF_RECORD_HEADER_BYTES }));
	kernel_ring_copy(&buffer->map.data, scratch, cursor.left);
	return perf_record_take(&cursor, &record) ? live_record_time_ns(&record) : 0;
}

void buffer_list_last_losses(struct buffer *buffer, struct recorder *recorder, bool closing)
{
	if (buffer_has_tracer(buffer))
		aux_list_last_break(buffer, recorder);
	if (closing)
		lost_records_count(buffer, recorder);
}

void buffer_detached(const struct buffer *buffer, struct recorder *recorder, uint64_t since_ns)
{
	uint64_t aux_offset = buffer_aux_offset(buffer, buffer->map.aux.tail);

	recorder_gap(recorder, buffer->source,
		     (struct gap){ .cause = GAP_DETACHED,
				   .since_ns = since_ns,
				   .aux_offset = buffer->tracer ? aux_offset : GAP_UNKNOWN,
				   .aux_bytes = buffer->tracer ? GAP_UNKNOWN : 0,
				   .records = GAP_UNKNOWN });
}
