// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/aux_drain.h"

#include "agent/node/plan/pmu.h"
#include "agent/node/recorder/workers.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"
#include "proto/codec/trace_kind.h"

static struct gap break_at(enum gap_cause cause, uint64_t offset)
{
	return (struct gap){ .cause = cause, .aux_offset = offset, .aux_bytes = GAP_UNKNOWN };
}

static struct gap break_at_tail(const struct buffer *buffer, enum gap_cause cause)
{
	return break_at(cause, buffer_aux_offset(buffer, buffer->map.aux.tail));
}

/* Says this once for each kind of trace, since the flag means something else for each. */
static void explain_omission(const struct event *tracer)
{
	static uint32_t said_kinds;
	const struct aux_rules *rules = tracer->row->aux;

	if (!rules->omission || said_kinds & 1u << rules->trace_kind)
		return;
	said_kinds |= 1u << rules->trace_kind;
	say("%s: %s", tracer->name, rules->omission);
}

/*
 * A failed start shows as an empty, truncated commit. So does a full area, which must be ruled out.
 */
static bool is_failed_start(const struct buffer *buffer, uint64_t position, uint64_t bytes)
{
	const struct kernel_ring *area = &buffer->map.aux;

	return buffer->tracer->row->aux->truncates_failed_start && !bytes &&
	       !buffer->trace.full_at_ns && position <= area->tail + area->bytes / 2;
}

bool aux_inspect_record(struct buffer *buffer, uint8_t *body, uint64_t time_ns, struct gap *gap)
{
	const struct aux_rules *rules = buffer->tracer->row->aux;
	struct trace_state *trace = &buffer->trace;
	uint64_t position = kernel_ring_widen(&buffer->map.aux, load_le32(body));
	uint64_t offset = buffer_aux_offset(buffer, position);
	uint64_t bytes = load_le64(body + sizeof(uint64_t));
	uint64_t flags = load_le64(body + 2 * sizeof(uint64_t));
	size_t block_bytes = buffer_block_bytes(buffer);
	bool follows_stop = block_bytes && trace->ended_in_block;

	store_le64(body, offset);
	trace->committed_ns = time_ns;
	trace->ended_in_block = block_bytes && bytes & (block_bytes - 1);
	if (rules->saw_commit)
		rules->saw_commit(buffer->tracer, bytes);

	if (flags & PERF_AUX_FLAG_TRUNCATED) {
		bool failed = is_failed_start(buffer, position, bytes);

		trace->truncated = true;
		trace->start_failed |= failed;
		/*
		 * A CoreSight sink that has to be flushed wraps around in between, so what it has
		 * lost are its oldest bytes.
		 */
		*gap = break_at(failed ? GAP_FAILED_START : GAP_AUX_TRUNCATED,
				offset + (buffer->tracer->flush_ns ? 0 : bytes));
	} else if (flags & (PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)) {
		explain_omission(buffer->tracer);
		*gap = break_at(GAP_AUX_OMISSION, offset + bytes);
	} else if (follows_stop) {
		*gap = break_at(GAP_RESTART, offset);
	} else {
		return false;
	}
	return true;
}

/*
 * A driver that found no room has stopped, and may not have said so. It can only have seen the
 * old tail until now, so the head is read again after the new one is stored.
 */
static void release(struct buffer *buffer, struct recorder *recorder, uint64_t tail)
{
	struct perf_map *map = &buffer->map;
	uint64_t old_tail = map->aux.tail;
	/* Drivers give up when less than a page, or a record or so, is left. */
	size_t least_room = MIN(memory_page_bytes(), map->aux.bytes / 8);

	perf_map_release_aux(map, tail);
	if (!buffer->trace.full_at_ns &&
	    perf_map_aux_head(map) - old_tail > map->aux.bytes - least_room)
		buffer->trace.full_at_ns = recorder_now(recorder);
}

/* Lists as lost what the driver has overwritten. block_guard.h tells how that can happen. */
static void skip_overwritten(struct buffer *buffer, struct recorder *recorder, uint64_t head)
{
	const struct kernel_ring *area = &buffer->map.aux;
	struct gap gap = break_at_tail(buffer, GAP_HARDWARE_STOP);

	if (head - area->tail <= area->bytes)
		return;
	gap.aux_bytes = head - area->tail - area->bytes;
	recorder_gap(recorder, buffer->source, gap);
	release(buffer, recorder, head - area->bytes);
}

/* Makes piece the one that starts at position, and returns where the next one starts. */
static uint64_t cut_piece(const struct buffer *buffer, struct piece *piece, uint64_t position,
			  uint64_t head, size_t most_bytes)
{
	uint64_t end_offset;

	piece->data =
		kernel_ring_peek(&buffer->map.aux, position, MIN(head, position + most_bytes));
	piece->place.offset = buffer_aux_offset(buffer, position);
	position += piece->data.bytes;
	/* This leaves out the bytes at the area's end that hold no entry. */
	end_offset = buffer_aux_offset(buffer, position);
	piece->data.bytes = (size_t)(end_offset - piece->place.offset);
	piece->flags = end_offset == buffer_aux_offset(buffer, head) ? FRAME_ENDS_COMMIT : 0;
	return position;
}

static bool add_piece(struct recorder *recorder, const struct piece *piece,
		      const struct finished_piece *finished)
{
	return finished ? recorder_add_compressed(recorder, piece, finished->frame)
			: recorder_add(recorder, piece);
}

void aux_drain(struct buffer *buffer, struct recorder *recorder, uint64_t limit)
{
	const struct aux_rules *rules = buffer->tracer->row->aux;
	size_t cut_bytes = trace_kind(rules->trace_kind)->cut_bytes;
	size_t block_bytes = buffer_block_bytes(buffer);
	uint64_t filled = perf_map_aux_head(&buffer->map), head = MIN(filled, limit);
	size_t most_bytes = recorder->piece_bytes / cut_bytes * cut_bytes;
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
	uint64_t position, given; /* How far the recorder has come, and the workers. */
	struct workers *workers;
	bool in_step = true;

	if (BOARD_HAS_SERVER_PMUS)
		skip_overwritten(buffer, recorder, filled);
	position = given = buffer->map.aux.tail;
	/* A single piece is no backlog, and is not worth waking a worker for. */
	workers = head > position + recorder->piece_bytes ? workers_of(recorder) : NULL;
	while (position < head) {
		const struct finished_piece *finished;

		while (workers && given < head && !workers_are_full(workers)) {
			given = cut_piece(buffer, &piece, given, head, most_bytes);
			workers_give(workers, &piece);
		}
		position = cut_piece(buffer, &piece, position, head, most_bytes);
		finished = workers ? workers_take(workers) : NULL;
		/* Packets of varying size cannot be picked up again in the middle of a commit. */
		if (piece.data.bytes && in_step)
			in_step = add_piece(recorder, &piece, finished) || cut_bytes > 1;
		else if (piece.data.bytes)
			recorder_drop(recorder, &piece);
		if (position == head || !block_bytes || position % block_bytes == 0)
			release(buffer, recorder, position);
	}
}

bool aux_has_stopped(const struct buffer *buffer)
{
	return buffer->trace.truncated || buffer->trace.full_at_ns || buffer->trace.restarted;
}

void aux_list_last_break(struct buffer *buffer, struct recorder *recorder)
{
	struct trace_state *trace = &buffer->trace;
	struct gap gap = break_at_tail(buffer, trace->full_at_ns ? GAP_HARDWARE_STOP : GAP_RESTART);

	gap.since_ns = trace->committed_ns ? trace->committed_ns : trace->full_at_ns;
	if (aux_has_stopped(buffer) && !trace->truncated)
		recorder_gap(recorder, buffer->source, gap);
	*trace = (struct trace_state){
		.committed_ns = trace->committed_ns,
		.failed_starts = trace->start_failed ? trace->failed_starts + 1 : 0,
	};
}

void aux_flushed(const struct buffer *buffer, struct recorder *recorder)
{
	recorder_gap(recorder, buffer->source, break_at_tail(buffer, GAP_FLUSH));
}
