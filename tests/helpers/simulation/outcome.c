// SPDX-License-Identifier: MIT
/* Reads the frames that reach the store. */
#include "tests/helpers/simulation/outcome.h"

#include <assert.h>
#include <stdlib.h>

#include "proto/format/frame_meta.h"
#include "proto/perf/perf_record.h"

struct stored_capture *outcome_capture(struct outcome *outcome, const struct capture_id *id)
{
	struct stored_capture *capture = outcome->captures;

	for (; capture < outcome->captures + outcome->capture_count; capture++)
		if (!memcmp(&capture->identity.id, id, sizeof(*id)))
			return capture;
	assert(outcome->capture_count < MAX_CAPTURES);
	outcome->capture_count++;
	*capture = (struct stored_capture){ .identity.id = *id };
	return capture;
}

/* A sample has its number in the place of the instruction pointer. */
static void store_samples(struct outcome *outcome, struct stored_capture *capture,
			  struct cursor records)
{
	struct perf_record record;

	while (perf_record_take(&records, &record)) {
		uint64_t number = load_le64(record.body.data + sizeof(uint64_t));

		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		assert(number < outcome->sample_count);
		outcome->samples[number].copies++;
		capture->session = outcome->samples[number].session;
	}
}

static void store_gap(struct stored_capture *capture, const struct gap *gap)
{
	/* A write that a reset cuts short must damage nothing that counts. */
	assert(gap->cause != GAP_DAMAGE);
	if (gap->records == GAP_UNKNOWN || capture->listed_records == UINT64_MAX)
		capture->listed_records = UINT64_MAX;
	else
		capture->listed_records += gap->records;
}

static void store_note(struct stored_capture *capture, const struct note *note, struct span text)
{
	capture->is_cut_short |= note->kind == NOTE_CUT_SHORT;
	if (note->kind == NOTE_REASON)
		memcpy(capture->reason, text.data, MIN(text.bytes, sizeof(capture->reason) - 1));
	if (note->kind != NOTE_TRIGGER)
		return;
	capture->trigger_ns = note->time_ns;
	capture->by_remote = span_is(text, "remote");
	capture->by_signal = span_is(text, "signal");
	capture->by_reset = span_is(text, "reset");
	capture->by_silence =
		text.bytes > strlen("silence") && !memcmp(text.data, "silence", strlen("silence"));
}

void outcome_store(struct outcome *outcome, struct stored_capture *capture,
		   const struct frame_header *header, const uint8_t *body)
{
	static uint8_t raw[FRAME_MAX_RAW_BYTES];
	static _Alignas(64) uint8_t scratch[4 * FRAME_MAX_RAW_BYTES];
	struct frame frame = { .header = *header };
	struct cursor data;
	struct note note;
	struct gap gap;

	assert(codec_scratch_bytes(FRAME_MAX_RAW_BYTES) <= sizeof(scratch));
	if (frame_decode(&frame, body, scratch, raw))
		abort();
	data = cursor_over(frame.data);
	if (header->type == FRAME_DESCRIPTION && !header->seq)
		identity_take(&data, &capture->identity);
	if (!frame_is_numbered(header))
		return;
	assert(header->seq < MAX_FRAMES && !capture->has_frame[header->seq]);
	capture->has_frame[header->seq] = true;
	capture->frames++;
	capture->bytes += frame_bytes(header);
	if (header->type == FRAME_RECORDS)
		store_samples(outcome, capture, data);
	if (header->type == FRAME_GAP && !gap_decode(&gap, frame.meta))
		store_gap(capture, &gap);
	if (header->type == FRAME_NOTE && !note_decode(&note, frame.meta))
		store_note(capture, &note, frame.data);
	if (header->type == FRAME_END) {
		capture->end_ns = header->time_ns;
		capture->end_seq = header->seq + 1;
	}
}
