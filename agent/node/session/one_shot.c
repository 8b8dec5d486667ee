// SPDX-License-Identifier: MIT
#include "agent/node/session/one_shot.h"

#include "proto/codec/trace_kind.h"
#include "proto/perf/perf_record.h"

/* Not past a record that may tell of a loss, since no gap would go with it. */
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
	/* A little under its share, as a part compresses worse. It comes through here in turn. */
	if (over_budget)
		add_start_of(recorder, *piece,
			     (size_t)(piece->data.bytes * (left - left / 8) / stored_bytes));
	shot->why_ended = over_budget ? "printing more would pass the budget" : "the ring is full";
	recorder->ended = true;
	return false;
}

void one_shot_attach(struct one_shot *shot, struct recorder *recorder, uint64_t most_bytes)
{
	*shot = (struct one_shot){ .recorder = recorder, .most_bytes = most_bytes };
	recorder->admit = admit;
	recorder->admit_context = shot;
}
