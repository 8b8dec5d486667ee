// SPDX-License-Identifier: MIT
/* A stream is one capture, which the link delivers while it is being recorded. */
#include "agent/node/session/stream.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/node/recorder/loss_advice.h"

static uint64_t held_bytes(const struct run *run)
{
	return frame_ring_head(&run->recorder.ring) - frame_ring_tail(&run->recorder.ring);
}

void stream_show_state(const struct run *run, char text[MODE_STATE_TEXT_SIZE])
{
	struct short_text held = size_text(held_bytes(run));
	uint64_t gaps = run->recorder.totals.gaps;

	if (gaps)
		snprintf(text, MODE_STATE_TEXT_SIZE, "unacknowledged %s  LOSS: %" PRIu64 " gap%s",
			 held.text, gaps, plural(gaps));
	else
		snprintf(text, MODE_STATE_TEXT_SIZE, "unacknowledged %s  no loss", held.text);
}

/* After a failure, what has been captured is delivered with no end frame. */
void stream_finish(struct run *run, bool complete)
{
	recorder_finish(&run->recorder, complete, recorder_now(&run->recorder));
}

static void summarise_capture(const struct recorder *recorder, const char *destination)
{
	const struct recorder_totals *totals = &recorder->totals;

	if (!recorder_raw_bytes(recorder))
		say("captured nothing to %s: no event occurred", destination);
	else
		say_progress("captured %s%s%s of records to %s, in %s (ratio %sx)",
			     totals->aux_bytes ? size_text(totals->aux_bytes).text : "",
			     totals->aux_bytes ? " of AUX trace and " : "",
			     size_text(totals->record_bytes).text, destination,
			     size_text(totals->stored_bytes).text,
			     ratio_text(recorder_raw_bytes(recorder), totals->stored_bytes).text);
}

static void summarise_loss(const struct run *run)
{
	const struct recorder_totals *totals = &run->recorder.totals;

	if (!totals->gaps)
		return;
	if (totals->lost_aux_bytes || totals->lost_records)
		say("the capture has %" PRIu64 " gap%s: %s of AUX trace and %" PRIu64
		    " record%s lost%s",
		    totals->gaps, plural(totals->gaps), size_text(totals->lost_aux_bytes).text,
		    totals->lost_records, plural(totals->lost_records),
		    totals->lost_unknown ? ", and more of unknown size" : "");
	else
		say("the capture has %" PRIu64 " gap%s of unknown size", totals->gaps,
		    plural(totals->gaps));
	advise_on_loss(totals->causes, bottleneck_limits(&run->bottleneck));
	hint("auxtap info lists each gap");
}

enum status stream_summarise(const struct run *run, enum status status)
{
	if (!status)
		summarise_capture(&run->recorder, link_name(run->session->link));
	summarise_loss(run);
	return !status && run->recorder.totals.gaps ? STATUS_LOSS : status;
}

bool stream_has_undelivered(const struct run *run)
{
	return held_bytes(run);
}

static bool suits(const struct session *session)
{
	return !session->flight;
}

const struct mode_row stream_mode = {
	.suits = suits,
	.show_state = stream_show_state,
	.finish = stream_finish,
	.summarise = stream_summarise,
	.has_undelivered = stream_has_undelivered,
};
