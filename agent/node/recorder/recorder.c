// SPDX-License-Identifier: MIT
#include "agent/node/recorder/recorder.h"

#include <errno.h>

#include "agent/node/recorder/loss_advice.h"
#include "board.h"
#include "platform/base/clock.h"
#include "platform/process/memory.h"
#include "proto/format/counter.h"
#include "proto/format/log_line.h"
#include "proto/perf/perf_record.h"

#define GAP_FRAME_BYTES	 (FRAME_HEADER_BYTES + GAP_BYTES)
#define MIN_PIECE_BYTES	 ((size_t)PERF_RECORD_MAX_BYTES + 1)
#define MAX_PENDING_GAPS 1024
/*
 * A piece is at most this fraction of the ring. Three working buffers have a piece's size, and
 * whoever asks for a small ring is short of memory.
 */
#define PIECE_SHARE 16
#define GAPS_SHARE  64 /* The gaps' reserve is at most this fraction of the ring. */
/* The link is woken at once when this fraction of the ring is new. */
#define WAKE_SHARE 8
#define PART_ALIGN 64

size_t recorder_piece_bytes(size_t ring_bytes)
{
	size_t bytes = BOARD_FRAME_BYTES;

	while (bytes > MIN_PIECE_BYTES && bytes > ring_bytes / PIECE_SHARE)
		bytes /= 2;
	return bytes;
}

static size_t most_pending_gaps(size_t ring_bytes)
{
	return MIN(ring_bytes / GAPS_SHARE / GAP_FRAME_BYTES, MAX_PENDING_GAPS);
}

/* The parts of the one mapping, which starts with the codec's scratch. */
struct parts {
	size_t gaps_at, frame_at, ring_at, bytes;
};

static struct parts place_parts(size_t ring_bytes)
{
	size_t piece_bytes = recorder_piece_bytes(ring_bytes);
	struct parts parts;

	parts.gaps_at = ROUND_UP(codec_scratch_bytes(piece_bytes), PART_ALIGN);
	parts.frame_at = parts.gaps_at + most_pending_gaps(ring_bytes) * sizeof(struct pending_gap);
	parts.ring_at = ROUND_UP(parts.frame_at + FRAME_BOUND(piece_bytes), PART_ALIGN);
	parts.bytes = parts.ring_at + ring_bytes;
	return parts;
}

size_t recorder_memory_bytes(size_t ring_bytes)
{
	return place_parts(ring_bytes).bytes;
}

int recorder_init(struct recorder *recorder, bool borrows_ring, size_t ring_bytes, uint32_t run)
{
	struct parts parts = place_parts(ring_bytes);
	size_t bytes = borrows_ring ? parts.ring_at : parts.bytes;
	uint8_t *memory = memory_reserve(bytes);
	void *entries;

	if (!memory)
		return -ENOMEM;
	entries = memory + parts.gaps_at;
	*recorder = (struct recorder){
		.piece_bytes = recorder_piece_bytes(ring_bytes),
		.run = run,
		.pending = { .entries = entries, .capacity = most_pending_gaps(ring_bytes) },
		.memory_bytes = bytes,
		.memory = memory,
		.scratch = memory,
		.frame = memory + parts.frame_at,
	};
	frame_ring_init(&recorder->ring, borrows_ring ? NULL : memory + parts.ring_at, ring_bytes);
	return 0;
}

void recorder_free(struct recorder *recorder)
{
	memory_release(recorder->memory, recorder->memory_bytes);
	recorder->memory = NULL;
}

uint64_t recorder_now(const struct recorder *recorder)
{
	return clock_steady_ns() + recorder->clock_offset_ns;
}

size_t recorder_closing_bytes(const struct recorder *recorder)
{
	return recorder->pending.count * GAP_FRAME_BYTES + FRAME_HEADER_BYTES;
}

bool recorder_fits(const struct recorder *recorder, size_t stored_bytes)
{
	return frame_ring_room(&recorder->ring) >=
	       stored_bytes + recorder_closing_bytes(recorder) +
		       recorder->pending.capacity * GAP_FRAME_BYTES;
}

bool recorder_has_room(const struct recorder *recorder)
{
	return recorder_fits(recorder, FRAME_BOUND(recorder->piece_bytes));
}

static void wake(struct recorder *recorder)
{
	if (!recorder->wake || recorder->woken_at == frame_ring_head(&recorder->ring))
		return;
	recorder->woken_at = frame_ring_head(&recorder->ring);
	recorder->wake(recorder->wake_context);
}

static void push(struct recorder *recorder, const uint8_t *frame, size_t bytes)
{
	frame_ring_push(&recorder->ring, (struct span){ frame, bytes });
	recorder->next_seq++;
	recorder->totals.stored_bytes += bytes;
}

static void push_small(struct recorder *recorder, uint8_t type, uint16_t source, struct span meta,
		       uint64_t time_ns)
{
	uint8_t encoded[GAP_FRAME_BYTES];
	struct frame frame = {
		.header = { .type = type,
			    .run = recorder->run,
			    .source = source,
			    .seq = recorder->next_seq,
			    .time_ns = time_ns },
		.meta = meta,
	};

	push(recorder, encoded, frame_encode(&frame, CODEC_HINT_BYTES, NULL, encoded));
}

static void push_gaps(struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->pending.count; i++) {
		const struct pending_gap *entry = &recorder->pending.entries[i];
		uint8_t meta[GAP_BYTES];

		gap_encode(&entry->gap, meta);
		push_small(recorder, FRAME_GAP, entry->source, (struct span){ meta, sizeof(meta) },
			   recorder_now(recorder));
	}
	recorder->pending.count = 0;
}

/* Gives a compressed piece its number, and puts it in the ring. */
static bool commit(struct recorder *recorder, const struct piece *piece,
		   struct compressed_piece frame)
{
	size_t bytes = frame_bytes(&frame.header);

	if (recorder->ended ||
	    (recorder->admit && !recorder->admit(recorder->admit_context, piece, bytes)))
		return false;
	if (!recorder_fits(recorder, bytes)) {
		recorder_drop(recorder, piece);
		wake(recorder);
		return false;
	}
	push_gaps(recorder);
	frame.header.flags |= recorder->round_ended ? FRAME_STARTS_ROUND : 0;
	frame.header.run = recorder->run;
	frame.header.seq = recorder->next_seq;
	frame.header.time_ns = recorder_now(recorder);
	frame_header_encode(&frame.header, frame.bytes);
	push(recorder, frame.bytes, bytes);
	recorder->round_ended = false;
	if (piece->type == FRAME_AUX)
		recorder->totals.aux_bytes += piece->data.bytes;
	else if (!piece_is_about_recording(piece))
		recorder->totals.record_bytes += piece->data.bytes;
	if (frame_ring_head(&recorder->ring) - recorder->woken_at >=
	    recorder->ring.capacity / WAKE_SHARE)
		wake(recorder);
	return true;
}

static bool is_diverted(const struct recorder *recorder, const struct piece *piece)
{
	return recorder->divert && recorder->divert(recorder->admit_context, piece);
}

bool recorder_add(struct recorder *recorder, const struct piece *piece)
{
	return !is_diverted(recorder, piece) && !recorder->ended &&
	       commit(recorder, piece, piece_compress(piece, recorder->scratch, recorder->frame));
}

bool recorder_add_compressed(struct recorder *recorder, const struct piece *piece,
			     struct compressed_piece frame)
{
	return !is_diverted(recorder, piece) && commit(recorder, piece, frame);
}

void recorder_drop(struct recorder *recorder, const struct piece *piece)
{
	struct gap gap = { .cause = GAP_RING_FULL, .aux_offset = GAP_UNKNOWN };
	struct cursor records = cursor_over(piece->data);
	struct perf_record record;

	if (piece->type == FRAME_AUX) {
		gap.aux_offset = piece->place.offset;
		gap.aux_bytes = piece->data.bytes;
	} else if (piece_is_about_recording(piece)) {
		gap.records = 1;
	} else if (piece->type == FRAME_LOG) {
		gap.records = log_line_count(piece->data, NULL);
	} else if (piece->type == FRAME_COUNTERS) {
		gap.records = piece->data.bytes / COUNTER_READING_BYTES;
	} else {
		while (perf_record_take(&records, &record))
			gap.records++;
	}
	recorder_gap(recorder, piece->source, gap);
}

void recorder_gap(struct recorder *recorder, uint16_t source, struct gap gap)
{
	struct recorder_totals *totals = &recorder->totals;
	size_t entries = recorder->pending.count;

	if (recorder->ended || recorder->between_windows)
		return;
	gap.occurrences = MAX(gap.occurrences, 1);
	gap.since_ns = gap.since_ns ? gap.since_ns : recorder_now(recorder);
	pending_gaps_add(&recorder->pending, source, &gap);

	totals->gaps += recorder->pending.count - entries;
	totals->causes |= gap_cause_bit(&gap);
	totals->lost_aux_bytes += gap.aux_bytes == GAP_UNKNOWN ? 0 : gap.aux_bytes;
	totals->lost_records += gap.records == GAP_UNKNOWN ? 0 : gap.records;
	totals->lost_unknown |= gap.aux_bytes == GAP_UNKNOWN || gap.records == GAP_UNKNOWN;
	/* While the ring is short of room the gaps wait, or each would take a frame of its own. */
	if (recorder_has_room(recorder))
		push_gaps(recorder);
}

bool recorder_note(struct recorder *recorder, struct note note, const char *text)
{
	return recorder_add(recorder,
			    &(struct piece){ .type = FRAME_NOTE,
					     .note = note,
					     .data = { (const uint8_t *)text, strlen(text) } });
}

void recorder_end_round(struct recorder *recorder)
{
	recorder->round_ended = !recorder->one_round;
}

void recorder_flush(struct recorder *recorder)
{
	if (recorder_has_room(recorder))
		push_gaps(recorder);
	wake(recorder);
}

void recorder_finish(struct recorder *recorder, bool complete, uint64_t end_ns)
{
	push_gaps(recorder);
	if (complete)
		push_small(recorder, FRAME_END, 0, (struct span){ 0 }, end_ns);
	wake(recorder);
}
