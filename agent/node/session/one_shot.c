// SPDX-License-Identifier: MIT
/*
 * One shot is a stream to a sink that starts only at the capture's end, such as a console. It ends
 * the capture where a stream would drop data.
 */
#include "agent/node/session/stream.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/perf_record.h"

struct one_shot {
	struct recorder *recorder;
	uint64_t most_bytes;   /* Of frames, that the sink has time for. */
	const char *why_ended; /* NULL unless it has ended the capture. */
};

/*
 * Returns the length of the whole records at the start. It stops at one that may tell of a loss,
 * since no gap would go with that.
 */
static size_t whole_records(struct span data)
{
	struct cursor cursor = cursor_over(data);
	struct perf_record record;
	size_t bytes = 0;

	while (perf_record_take(&cursor, &record) && record.type != PERF_RECORD_LOST &&
	       record.type != PERF_RECORD_LOST_SAMPLES && record.type != PERF_RECORD_AUX)
		bytes = data.bytes - cursor.left;
	return bytes;
}

/* One piece can take half a minute to print, so a short budget would otherwise get nothing. */
static void add_start_of(struct recorder *recorder, struct piece piece, size_t bytes)
{
	if (piece.type == FRAME_AUX) {
		piece.data.bytes = bytes - bytes % trace_kind(piece.place.kind)->cut_bytes;
		piece.flags |= FRAME_ENDS_COMMIT;
	} else if (piece.type == FRAME_RECORDS) {
		piece.data.bytes = whole_records((struct span){ piece.data.data, bytes });
	} else {
		return;
	}
	if (piece.data.bytes)
		recorder_add(recorder, &piece);
}

static bool admit(void *context, const struct piece *piece, size_t stored_bytes)
{
	struct one_shot *shot = context;
	struct recorder *recorder = shot->recorder;
	uint64_t used = recorder->totals.stored_bytes + recorder_closing_bytes(recorder);
	uint64_t left = shot->most_bytes - MIN(used, shot->most_bytes);
	bool over_budget = stored_bytes > left;

	if (!over_budget && recorder_fits(recorder, stored_bytes))
		return true;
	/*
	 * The part is a little smaller than the room would suggest, since it compresses worse. It
	 * then passes through this function in its turn.
	 */
	if (over_budget)
		add_start_of(recorder, *piece,
			     (size_t)(piece->data.bytes * (left - left / 8) / stored_bytes));
	shot->why_ended = over_budget ? "printing more would pass the budget" : "the ring is full";
	recorder->ended = true;
	return false;
}

static bool suits(const struct session *session)
{
	return !session->flight && link_is_one_shot(session->link);
}

static void start(struct run *run)
{
	struct one_shot *shot = run->state;

	shot->recorder = &run->recorder;
	shot->most_bytes = link_one_shot_bytes(run->session->link);
	run->recorder.admit = admit;
	run->recorder.admit_context = shot;
}

static bool is_done(const struct run *run)
{
	return run->recorder.ended;
}

static void finish(struct run *run, bool complete)
{
	const struct one_shot *shot = run->state;

	stream_finish(run, complete);
	if (shot->why_ended)
		say("the capture ends here: %s", shot->why_ended);
}

const struct mode_row one_shot_mode = {
	.state_bytes = sizeof(struct one_shot),
	.suits = suits,
	.start = start,
	.is_done = is_done,
	.show_state = stream_show_state,
	.finish = finish,
	.summarise = stream_summarise,
	.has_undelivered = stream_has_undelivered,
};
