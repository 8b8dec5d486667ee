// SPDX-License-Identifier: MIT
#include "agent/store/perf_input.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/store/perf_head.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/perf_file.h"

/*
 * Each rewind shifts the AUX offsets by a multiple of this, which is itself a multiple of a page
 * and of every kind of trace entry.
 */
#define PASS_ALIGN (3 * 4 * KIB)

struct perf_input {
	struct input *from;
	struct perf_head head;
	size_t piece_bytes;
	uint64_t first_record;
	bool finished;

	/* These describe the AUXTRACE record whose payload is being read. */
	bool in_payload;
	struct aux_place place;
	uint64_t payload_left;

	bool leaves_unread;
	uint64_t unread_at;

	uint64_t aux_shift; /* This is added to every AUX offset, and grows with each rewind. */
	uint64_t aux_end;   /* The highest offset so far, shifted. */
};

enum status perf_input_adopt(struct perf_input **opened, struct input *from, size_t piece_bytes,
			     struct description *description, struct identity *identity)
{
	struct perf_input *input = calloc(1, sizeof(*input));

	*opened = NULL;
	if (!input) {
		input_close(from);
		return fail("out of memory");
	}
	input->from = from;
	input->piece_bytes = piece_bytes;
	if (perf_head_read(&input->head, from, description, identity)) {
		perf_input_close(input);
		return STATUS_FAILED;
	}
	input->first_record = from->position;
	input->place.kind = input->head.trace_kind;
	*opened = input;
	return STATUS_OK;
}

enum status perf_input_open(struct perf_input **input, const char *path, size_t piece_bytes,
			    struct description *description, struct identity *identity)
{
	struct input *from;

	*input = NULL;
	if (perf_folder_refused(path) || input_open(&from, path, piece_bytes))
		return STATUS_FAILED;
	memset(from->buffer, 0, piece_bytes); /* Makes it resident. */
	return perf_input_adopt(input, from, piece_bytes, description, identity);
}

static int finish_with_gap(struct perf_input *input, struct piece *piece, enum gap_cause cause)
{
	if (input->from->error)
		return input->from->error;
	input->finished = true;
	*piece = piece_of_unknown_gap(cause);
	return 0;
}

static int next_payload(struct perf_input *input, struct piece *piece)
{
	size_t entry = trace_kind(input->place.kind)->cut_bytes, step = entry * PERF_FILE_ALIGN;
	size_t bytes = (size_t)MIN(input->payload_left, input->piece_bytes / step * step);
	struct input *from = input->from;
	uint64_t position = from->position;
	bool leaves = input->leaves_unread && input_skip_unread(from, bytes);
	struct span unread = leaves ? (struct span){ NULL, bytes } : input_peek_now(from, bytes);
	bool cut = unread.bytes < bytes;

	if (cut) {
		if (!from->ended)
			return -EAGAIN;
		/*
		 * The file is cut. Keep only whole entries, and a size that leaves the records of
		 * an export aligned.
		 */
		bytes = unread.bytes - unread.bytes % MAX(entry, PERF_FILE_ALIGN);
		if (!bytes)
			return finish_with_gap(input, piece, GAP_MISSING_TAIL);
	}
	piece->type = FRAME_AUX;
	piece->source = (uint16_t)(1 + input->place.queue % UINT16_MAX);
	piece->place = input->place;
	piece->data = (struct span){ unread.data, bytes };
	input->unread_at = position;
	if (!leaves)
		input_skip(from, bytes);
	input->place.offset += bytes;
	input->aux_end = MAX(input->aux_end, input->place.offset);
	input->payload_left -= bytes;
	input->in_payload = input->payload_left != 0;
	piece->flags = input->in_payload && !cut ? 0 : FRAME_ENDS_COMMIT;
	return 0;
}

static int begin_payload(struct perf_input *input, const struct perf_record *record,
			 struct piece *piece)
{
	struct input *from = input->from;
	struct perf_extent payload = { .offset = from->position + record->whole.bytes };

	if (perf_auxtrace_decode(record->body, &input->place, &payload.bytes) ||
	    !perf_extent_within(payload, input->head.data_end))
		return finish_with_gap(input, piece, GAP_DAMAGE);
	input_skip(from, record->whole.bytes);
	input->place.offset += input->aux_shift;
	input->payload_left = payload.bytes;
	input->in_payload = true;
	return next_payload(input, piece);
}

static bool has_payload(const struct perf_record *record)
{
	return record->type == PERF_RECORD_AUXTRACE ||
	       record->type == PERF_RECORD_HEADER_TRACING_DATA ||
	       perf_inline_tracing_data(record).data;
}

/* Learns the trace kind, and shifts AUX offsets in place. record must lie in the read buffer. */
static void notice_record(struct perf_input *input, const struct perf_record *record)
{
	/*
	 * simpleperf writes this record after its MMAP records, so the file's head may have lacked
	 * it.
	 */
	if (record->type == PERF_RECORD_AUXTRACE_INFO)
		input->place.kind = perf_auxtrace_info_kind(record->body);
	if (record->type == PERF_RECORD_AUX && record->body.bytes >= sizeof(uint64_t)) {
		uint8_t *offset = input->from->unread + (record->body.data - input->from->unread);

		store_le64(offset, load_le64(offset) + input->aux_shift);
	}
}

/*
 * Returns the unread bytes, up to the size of a piece and the end of the data. It reads more only
 * if they hold no whole record.
 */
static struct span peek_records(struct perf_input *input)
{
	struct input *from = input->from;
	size_t most = (size_t)MIN(input->piece_bytes, input->head.data_end - from->position);
	struct span unread = input_peek_now(from, 0);

	if (unread.bytes < perf_record_claimed_bytes(unread))
		unread = input_peek_now(from, most);
	unread.bytes = MIN(unread.bytes, most);
	return unread;
}

/*
 * The unread bytes do not start with a whole record. This decides whether that is the end, a gap,
 * or a pipe that has more to come.
 */
static int next_without_record(struct perf_input *input, struct span unread, struct piece *piece)
{
	struct input *from = input->from;
	uint64_t left = input->head.data_end - from->position;
	size_t claimed = perf_record_claimed_bytes(unread);
	bool input_ended = input->head.data_end == PERF_DATA_UNBOUNDED && from->ended;

	if (!left || (input_ended && !unread.bytes)) {
		if (input->head.cut || from->error)
			return finish_with_gap(input, piece, GAP_MISSING_TAIL);
		input->finished = true;
		return 0;
	}
	/* perf.data has no marker by which to find the next record, so damage ends the input. */
	if (claimed <= unread.bytes || claimed > left)
		return finish_with_gap(input, piece,
				       input->head.cut ? GAP_MISSING_TAIL : GAP_DAMAGE);
	return from->ended ? finish_with_gap(input, piece, GAP_MISSING_TAIL) : -EAGAIN;
}

int perf_input_next(struct perf_input *input, struct piece *piece)
{
	struct perf_record record;
	struct span unread;
	struct cursor cursor;

	*piece = (struct piece){ .type = FRAME_END };
	if (input->finished)
		return 0;
	if (input->in_payload)
		return next_payload(input, piece);

	for (;; input_skip(input->from, record.whole.bytes)) {
		unread = peek_records(input);
		cursor = cursor_over(unread);
		if (!perf_record_take(&cursor, &record))
			return next_without_record(input, unread, piece);
		/* The description has that already. */
		if (!perf_inline_tracing_data(&record).data)
			break;
	}
	if (record.type == PERF_RECORD_AUXTRACE)
		return begin_payload(input, &record, piece);
	if (has_payload(&record))
		return finish_with_gap(input, piece, GAP_DAMAGE);

	piece->type = FRAME_RECORDS;
	piece->data.data = unread.data;
	do {
		notice_record(input, &record);
		piece->data.bytes += record.whole.bytes;
	} while (perf_record_take(&cursor, &record) && !has_payload(&record));
	input_skip(input->from, piece->data.bytes);
	return 0;
}

void perf_input_leave_unread(struct perf_input *input, bool on)
{
	input->leaves_unread = on;
}

uint64_t perf_input_unread_at(const struct perf_input *input)
{
	return input->unread_at;
}

uint32_t perf_input_trace_kind(const struct perf_input *input)
{
	return input->head.trace_kind;
}

const char *perf_input_name(const struct perf_input *input)
{
	return input->from->name;
}

int perf_input_fd(const struct perf_input *input)
{
	return input->from->fd;
}

bool perf_input_can_rewind(const struct perf_input *input)
{
	return input->from->seekable;
}

void perf_input_rewind(struct perf_input *input)
{
	input_seek(input->from, input->first_record);
	input->finished = input->in_payload = false;
	input->aux_shift = ROUND_UP(input->aux_end, PASS_ALIGN);
}

uint64_t perf_input_bytes(const struct perf_input *input)
{
	const struct input *from = input->from;

	return from->seekable ? from->file_bytes : from->position + from->held;
}

void perf_input_close(struct perf_input *input)
{
	if (input)
		input_close(input->from);
	free(input);
}
