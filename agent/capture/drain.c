// SPDX-License-Identifier: MIT
#include "agent/capture/drain.h"

#include "agent/pmu/pmu.h"
#include "platform/clock.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "proto/perf_record.h"
#include "proto/trace_kind.h"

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

/* body is the record's own, but writable. */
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

static void inspect_aux(struct buffer *buffer, uint8_t *body, uint64_t time_ns, struct gap *gap)
{
	const struct aux_rules *rules = buffer->tracer->row->aux;
	uint64_t offset = buffer->aux_base + kernel_ring_widen(&buffer->map.aux, load_le32(body));
	uint64_t bytes = load_le64(body + sizeof(uint64_t));
	uint64_t flags = load_le64(body + 2 * sizeof(uint64_t));

	store_le64(body, offset);
	buffer->committed_ns = time_ns;
	if (rules->saw_commit)
		rules->saw_commit(buffer->tracer, bytes);
	if (flags & PERF_AUX_FLAG_TRUNCATED)
		buffer->truncated = true;
	if (flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL)) {
		/* A sink that is flushed wraps meanwhile, so it has lost its oldest bytes. */
		gap->aux_offset =
			MIN(gap->aux_offset, offset + (buffer->tracer->flush_ns ? 0 : bytes));
		note(gap, time_ns);
	}
}

/* At a frequency this is the kernel's way to find the period, and each sample says its own. */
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

/* The record keeps only the part of its count that is news, or perf would add the rest twice. */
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
	if (record->type == PERF_RECORD_AUX && buffer->tracer) {
		inspect_aux(buffer, body, time_ns, &losses->trace);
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
		.trace = { .cause = GAP_AUX_TRUNCATED,
			   .aux_offset = GAP_UNKNOWN,
			   .aux_bytes = GAP_UNKNOWN },
	};
	struct piece piece = { .type = FRAME_RECORDS,
			       .source = buffer->source,
			       .data = { scratch } };
	uint64_t tail = buffer->map.data.tail;
	struct cursor cursor = { scratch, (size_t)MIN(head - tail, recorder->piece_bytes), false };
	struct perf_record record;
	bool in_time = true, stored = false;

	kernel_ring_copy(&buffer->map.data, scratch, cursor.left);
	while (perf_record_take(&cursor, &record) &&
	       (in_time = live_record_time_ns(&record) <= until_ns)) {
		inspect(buffer, &record, scratch + (record.body.data - scratch), &losses);
		piece.data.bytes += record.whole.bytes;
	}
	if (piece.data.bytes) {
		/* The kernel can have seen the old tail until the new one is stored. */
		perf_map_release_data(&buffer->map, tail + piece.data.bytes);
		piece.overflowed = lost_records_note_full(buffer, tail);
		stored = recorder_add(recorder, &piece);
	} else if (in_time) {
		/* Not a record: there is no telling where the next one starts. */
		perf_map_release_data(&buffer->map, head);
		losses.records.records = GAP_UNKNOWN;
		note(&losses.records, 0);
	}
	list_loss(buffer, recorder, losses.records, stored);
	list_loss(buffer, recorder, losses.samples, stored);
	list_loss(buffer, recorder, losses.trace, stored);
	return in_time;
}

/*
 * A driver that found no room has stopped, and may not have said so. It can only have seen the
 * old tail until now, so the head is read again after the new one is stored.
 */
static void release_aux(struct buffer *buffer, struct recorder *recorder, uint64_t tail)
{
	struct perf_map *map = &buffer->map;
	uint64_t old_tail = map->aux.tail;
	/* Drivers give up when less than a page, or a record or so, is left. */
	size_t least_room = MIN(memory_page_bytes(), map->aux.bytes / 8);

	perf_map_release_aux(map, tail);
	if (!buffer->full_at_ns && perf_map_aux_head(map) - old_tail > map->aux.bytes - least_room)
		buffer->full_at_ns = recorder_now(recorder);
}

static void drain_aux(struct buffer *buffer, struct recorder *recorder)
{
	const struct aux_rules *rules = buffer->tracer->row->aux;
	size_t cut_bytes = trace_kind(rules->trace_kind)->cut_bytes;
	uint64_t position = buffer->map.aux.tail, head = perf_map_aux_head(&buffer->map);
	struct piece piece = {
		.type = FRAME_AUX,
		.source = buffer->source,
		.place = { .reference = machine_timestamp_counter(),
			   .queue = buffer->queue,
			   .tid = (uint32_t)buffer->handles->tid,
			   .cpu = (uint32_t)buffer->cpu,
			   .kind = rules->trace_kind,
			   .epoch = buffer->epoch },
	};
	bool in_step = true;

	while (position < head) {
		uint64_t end = MIN(head, position + recorder->piece_bytes / cut_bytes * cut_bytes);

		piece.data = kernel_ring_peek(&buffer->map.aux, position, end);
		piece.place.offset = buffer->aux_base + position;
		position += piece.data.bytes;
		piece.flags = position == head ? FRAME_ENDS_COMMIT : 0;
		/* Packets of varying size cannot be picked up again in the middle of a commit. */
		if (in_step)
			in_step = recorder_add(recorder, &piece) || cut_bytes > 1;
		else
			recorder_drop(recorder, &piece);
		if (position == head || !rules->block_bytes || position % rules->block_bytes == 0)
			release_aux(buffer, recorder, position);
	}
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
	buffer_drain_until(buffer, recorder, scratch, CLOCK_NEVER);
	if (buffer->map.aux.storage)
		drain_aux(buffer, recorder);
}

uint64_t buffer_oldest_ns(const struct buffer *buffer, uint8_t *scratch)
{
	uint64_t head = buffer->map.control ? perf_map_data_head(&buffer->map) : 0;
	struct cursor cursor = { scratch, 0, false };
	struct perf_record record;

	if (head <= buffer->map.data.tail)
		return CLOCK_NEVER;
	cursor.left = (size_t)MIN(head - buffer->map.data.tail, PERF_RECORD_MAX_BYTES);
	kernel_ring_copy(&buffer->map.data, scratch, cursor.left);
	return perf_record_take(&cursor, &record) ? live_record_time_ns(&record) : 0;
}

void buffer_settle(struct buffer *buffer, struct recorder *recorder, bool closing)
{
	if (buffer->full_at_ns && !buffer->truncated)
		recorder_gap(recorder, buffer->source,
			     (struct gap){ .cause = GAP_HARDWARE_STOP,
					   .since_ns = buffer->committed_ns ? buffer->committed_ns
									    : buffer->full_at_ns,
					   .aux_offset = buffer->aux_base + buffer->map.aux.tail,
					   .aux_bytes = GAP_UNKNOWN });
	buffer->full_at_ns = 0;
	buffer->truncated = false;
	if (closing)
		lost_records_count(buffer, recorder);
}

void buffer_detached(const struct buffer *buffer, struct recorder *recorder, uint64_t since_ns)
{
	uint64_t aux_offset = buffer->aux_base + buffer->map.aux.tail;

	recorder_gap(recorder, buffer->source,
		     (struct gap){ .cause = GAP_DETACHED,
				   .since_ns = since_ns,
				   .aux_offset = buffer->tracer ? aux_offset : GAP_UNKNOWN,
				   .aux_bytes = buffer->tracer ? GAP_UNKNOWN : 0,
				   .records = GAP_UNKNOWN });
}

void buffer_flushed(const struct buffer *buffer, struct recorder *recorder)
{
	recorder_gap(recorder, buffer->source,
		     (struct gap){ .cause = GAP_FLUSH,
				   .aux_offset = buffer->aux_base + buffer->map.aux.tail,
				   .aux_bytes = GAP_UNKNOWN });
}
