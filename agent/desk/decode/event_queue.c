// SPDX-License-Identifier: MIT
/*
 * This is the first half of the event decoder. It finds the time of everything in a piece, and
 * queues it for event_decoder.c.
 */
#include "agent/desk/base/wording.h"
#include "agent/desk/decode/event_decoder.h"

#define WORD_BYTES  sizeof(uint64_t)
#define BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define BEFORE_CPU \
	(BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)
/* Records other than samples end with these fields, so their offsets count from the end. */
#define FROM_CPU  (PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define FROM_TIME (PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | FROM_CPU)

struct stamp {
	uint64_t time_ns;
	uint16_t buffer;
};

static size_t bytes_of(uint64_t fields)
{
	return (size_t)__builtin_popcountll(fields) * WORD_BYTES;
}

/* Returns 0 if the word lies outside the body, as it does for an offset that wrapped below zero. */
static uint64_t word_at(struct span body, size_t at)
{
	return at < body.bytes && body.bytes - at >= WORD_BYTES ? load_le64(body.data + at) : 0;
}

static struct stamp stamp_of(const struct event_decoder *decoder, const struct perf_record *record,
			     uint16_t source)
{
	const struct event_table *table = &decoder->capture->events;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	struct span body = record->body;
	struct stamp stamp = { 0, source };
	const struct event_entry *event = NULL;
	const struct perf_attr *attr;
	uint64_t type;

	if (is_sample)
		event = event_of_sample(table, body);
	else if (!table->sample_id_at)
		event = event_with_id(table, word_at(body, body.bytes - WORD_BYTES));
	attr = &decoder->types[event ? event - table->events : 0].attr;
	type = is_sample || attr->flags & ATTR_SAMPLE_ID_ALL ? attr->sample_type : 0;
	if (type & PERF_SAMPLE_TIME)
		stamp.time_ns = word_at(body, is_sample ? bytes_of(type & BEFORE_TIME)
							: body.bytes - bytes_of(type & FROM_TIME));
	if (type & PERF_SAMPLE_CPU && !decoder->is_live)
		stamp.buffer =
			(uint16_t)word_at(body, is_sample ? bytes_of(type & BEFORE_CPU)
							  : body.bytes - bytes_of(type & FROM_CPU));
	return stamp;
}

static void queue(struct event_decoder *decoder, enum waiting_kind kind, uint64_t time_ns,
		  const void *data, size_t bytes)
{
	time_order_add(&decoder->order,
		       &(struct ordered_item){ time_ns, kind, { data, bytes }, decoder->origin });
}

static void queue_loss(struct event_decoder *decoder, uint64_t from_ns, uint64_t until_ns)
{
	queue(decoder, WAITING_LOSS, MAX(from_ns, decoder->order.delivered_ns), &until_ns,
	      sizeof(until_ns));
}

/* Queues a gap or a note. One with no time on the samples' clock goes after all that is queued. */
static void queue_piece(struct event_decoder *decoder, const struct piece *piece, uint64_t time_ns,
			struct span text)
{
	struct waiting_piece waiting = { .piece = *piece, .has_time = time_ns };
	size_t bytes = MIN(text.bytes, sizeof(waiting.text) - 1);

	if (bytes)
		memcpy(waiting.text, text.data, bytes);
	queue(decoder, WAITING_PIECE, time_ns ? time_ns : decoder->order.newest_ns, &waiting,
	      offsetof(struct waiting_piece, text) + bytes + 1);
}

static struct span span_of(const char *text)
{
	return (struct span){ (const uint8_t *)text, strlen(text) };
}

/*
 * Handles a record in which the kernel reports a loss. A live capture already has a gap frame for
 * each of them, so a gap is made up here only for what perf recorded.
 */
static void take_loss(struct event_decoder *decoder, const struct perf_record *record,
		      struct stamp stamp)
{
	struct piece piece = piece_of_unknown_gap(GAP_KERNEL_LOSS);
	uint64_t last_ns = decoder->buffer_ns[stamp.buffer];

	if (record->type == PERF_RECORD_AUX) {
		if (!(word_at(record->body, 2 * WORD_BYTES) & PERF_AUX_FLAG_TRUNCATED))
			return;
		piece.gap.cause = GAP_AUX_TRUNCATED;
		piece.gap.aux_offset = word_at(record->body, 0) + word_at(record->body, WORD_BYTES);
		piece.gap.records = 0;
	} else {
		bool is_lost = record->type == PERF_RECORD_LOST;

		/* perf ends with a total for each event, which has no time. */
		if (!is_lost && !stamp.time_ns && decoder->has_lost_records)
			return;
		decoder->has_lost_records |= is_lost;
		piece.gap.aux_bytes = 0;
		piece.gap.records = word_at(record->body, is_lost ? WORD_BYTES : 0);
		/* In a live capture a count of 0 means that an earlier gap has listed this loss. */
		if (decoder->is_live && !piece.gap.records)
			return;
		/*
		 * The kernel reports a loss afterwards, so it is taken to start at the buffer's
		 * last sample.
		 */
		queue_loss(decoder,
			   stamp.time_ns ? MIN(last_ns, stamp.time_ns) : decoder->order.newest_ns,
			   stamp.time_ns);
	}
	piece.time_ns = stamp.time_ns;
	piece.gap.occurrences = 1;
	if (!decoder->is_live)
		queue_piece(decoder, &piece, stamp.time_ns, span_of("perf's recording"));
}

/* These only serve to name addresses, so they do not make the capture any longer. */
static void queue_map_change(struct event_decoder *decoder, const struct perf_record *record,
			     uint16_t source)
{
	uint64_t newest_ns = decoder->order.newest_ns;

	queue(decoder, WAITING_RECORD, stamp_of(decoder, record, source).time_ns,
	      record->whole.data, record->whole.bytes);
	decoder->order.newest_ns = newest_ns;
}

static void take_record(struct event_decoder *decoder, const struct perf_record *record,
			uint16_t source)
{
	struct stamp stamp;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		stamp = stamp_of(decoder, record, source);
		if (record->type == PERF_RECORD_SAMPLE)
			decoder->buffer_ns[stamp.buffer] = stamp.time_ns;
		queue(decoder, WAITING_RECORD, stamp.time_ns, record->whole.data,
		      record->whole.bytes);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
		queue_map_change(decoder, record, source);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_AUX:
		take_loss(decoder, record, stamp_of(decoder, record, source));
		break;
	case PERF_RECORD_FINISHED_ROUND:
		time_order_end_round(&decoder->order);
		break;
	case PERF_RECORD_THREAD_MAP:
		coverage_take_thread_map(&decoder->coverage, record->body);
		break;
	case PERF_RECORD_COMPRESSED:
	case PERF_RECORD_COMPRESSED2:
		decoder->compressed_records++;
		break;
	default:
		break;
	}
}

static bool loses_samples(const struct piece *piece)
{
	const struct gap *gap = &piece->gap;

	return piece->source != LOG_SOURCE && piece->source != COUNTER_SOURCE &&
	       (gap->cause == GAP_KERNEL_LOSS || gap->cause == GAP_DETACHED ||
		gap->cause == GAP_DAMAGE || (gap->cause == GAP_RING_FULL && gap->records));
}

static void take_gap(struct event_decoder *decoder, const struct piece *piece)
{
	const struct gap *gap = &piece->gap;
	uint64_t newest_ns = decoder->order.newest_ns;
	uint64_t last_ns = gap_has_source(gap) ? decoder->buffer_ns[piece->source] : newest_ns;
	struct short_text storage;

	if (gap->cause == GAP_MISSING_TAIL) {
		decoder->is_cut = true;
		decoder->whole_until_ns = decoder->order.delivered_ns;
	}
	if (loses_samples(piece) && decoder->is_live)
		queue_loss(decoder, last_ns ? last_ns : gap->since_ns, piece->time_ns);
	else if (loses_samples(piece))
		queue_loss(decoder, newest_ns, newest_ns);
	queue_piece(decoder, piece, decoder->is_live ? gap->since_ns : 0,
		    span_of(gap_source_name(decoder->capture, gap, piece->source, &storage)));
}

void event_decoder_take(struct event_decoder *decoder, const struct piece *piece)
{
	event_decoder_take_at(decoder, piece, piece->seq * FRAME_MAX_RAW_BYTES);
}

void event_decoder_take_at(struct event_decoder *decoder, const struct piece *piece,
			   uint64_t frame_origin)
{
	struct cursor cursor = cursor_over(piece->data);
	struct perf_record record;
	struct counter_reading reading;
	struct log_line line;

	decoder->origin = frame_origin;
	if (piece->flags & FRAME_STARTS_ROUND && decoder->is_live)
		time_order_end_round(&decoder->order);
	if (piece->type == FRAME_RECORDS) {
		while (perf_record_take(&cursor, &record)) {
			take_record(decoder, &record, piece->source);
			decoder->origin = frame_origin + piece->data.bytes - cursor.left;
		}
	} else if (piece->type == FRAME_LOG) {
		for (const uint8_t *at = cursor.at; log_line_take(&cursor, &line); at = cursor.at) {
			queue(decoder, WAITING_LOG, line.time_ns, at, (size_t)(cursor.at - at));
			decoder->origin = frame_origin + piece->data.bytes - cursor.left;
		}
	} else if (piece->type == FRAME_COUNTERS) {
		while (counter_reading_take(&cursor, &reading))
			queue(decoder, WAITING_READING, reading.time_ns, &reading, sizeof(reading));
	} else if (piece->type == FRAME_GAP) {
		take_gap(decoder, piece);
	} else if (piece->type == FRAME_NOTE) {
		if (piece->note.kind == NOTE_WINDOW_ENDED)
			queue_loss(decoder, decoder->order.newest_ns, 0);
		queue_piece(decoder, piece, decoder->is_live ? piece->note.time_ns : 0,
			    piece->data);
	}
}
