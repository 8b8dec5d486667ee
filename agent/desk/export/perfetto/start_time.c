// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/start_time.h"

#include <stdlib.h>

#include "agent/desk/decode/event_decoder.h"

/* A stretch of a capture in which nobody set the node's clock. */
struct clock_setting {
	uint64_t wall_ns; /* What the clock read at the start of the stretch. */
	uint64_t from_ns; /* Since the capture's start. */
};

static uint64_t distance(uint64_t value, uint64_t first, uint64_t last)
{
	return value < first ? first - value : value - MIN(value, last);
}

/*
 * A BMC often starts in 1970, and learns the time while it records. The collector's measurement is
 * of the setting that the clock had at the hello, so that one is taken. With no collector, the last
 * setting is the likeliest to be right.
 */
static uint64_t start_of_live_capture(struct reader *reader)
{
	const struct capture *capture = reader_capture(reader);
	const struct receipt *receipt = &capture->receipt;
	uint64_t hello_ns = capture->has_receipt ? receipt->agent_ns : 0, least = UINT64_MAX;
	struct clock_setting now = { capture->identity.start_wall_ns, 0 }, best = now;
	struct piece piece;

	reader_skip_data(reader);
	while (reader_next(reader, &piece)) {
		uint64_t step_ns, off_by;

		if (piece.type != FRAME_NOTE || piece.note.kind != NOTE_CLOCK_STEP)
			continue;
		step_ns = capture_since_start(capture, piece.note.time_ns);
		off_by = distance(hello_ns, now.wall_ns, now.wall_ns + (step_ns - now.from_ns));
		if (off_by < least) {
			least = off_by;
			best = now;
		}
		now = (struct clock_setting){ piece.note.value, step_ns };
	}
	/* The collector measured another setting of the clock, as after a reboot. */
	if (capture_date(capture).by == DATED_BY_RECEIPT)
		return 0;
	if (!capture->has_receipt)
		return now.wall_ns - now.from_ns;
	/* A capture may be sent long after its end, so the last stretch has none. */
	if (distance(hello_ns, now.wall_ns, UINT64_MAX) < least)
		best = now;
	return best.wall_ns - best.from_ns -
	       (receipt->has_offset ? (uint64_t)receipt->offset_ns
				    : receipt->agent_ns - receipt->collector_ns);
}

static void take_first_sample(void *context, const struct event_item *item)
{
	uint64_t *wall_ns = context;

	if (!*wall_ns && item->type && item->wall_ns)
		*wall_ns = item->wall_ns - item->time_ns;
}

/* What perf recorded starts at its first sample, and has a date only from perf record -k. */
static enum status find_first_sample(struct reader *reader, uint64_t *wall_ns)
{
	struct selection everything = { 0 };
	struct event_decoder *decoder = calloc(1, sizeof(*decoder));
	enum status status;
	struct piece piece;

	if (!decoder)
		return fail("out of memory");
	status = event_decoder_open(decoder, reader_capture(reader), &everything, take_first_sample,
				    wall_ns);
	while (!status && decoder->wall_ns && !*wall_ns && reader_next(reader, &piece))
		event_decoder_take(decoder, &piece);
	if (!status)
		event_decoder_flush(decoder);
	event_decoder_close(decoder);
	free(decoder);
	return status;
}

enum status find_start_time(const struct reader *reader, uint64_t *wall_ns)
{
	const struct capture *capture = reader_capture(reader);
	struct reader *again;
	enum status status = reader_open_again(&again, reader);

	*wall_ns = 0;
	if (status)
		return status;
	if (!capture->is_perf_data && capture->has_id && capture->identity.origin == ORIGIN_LIVE)
		*wall_ns = start_of_live_capture(again);
	else
		status = find_first_sample(again, wall_ns);
	if (reader_status(again) == STATUS_FAILED)
		status = STATUS_FAILED;
	reader_close(again);
	return status;
}
