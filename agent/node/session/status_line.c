// SPDX-License-Identifier: MIT
#include "agent/node/session/status_line.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/base/message.h"
#include "agent/node/recorder/loss_advice.h"
#include "platform/base/clock.h"
#include "proto/base/text.h"

#define REDRAW_NS (250 * NS_PER_MS)

static uint64_t raw_bytes(const struct recorder_totals *totals)
{
	return totals->aux_bytes + totals->record_bytes;
}

void status_line_start(struct status_line *line, bool may_draw)
{
	uint64_t now_ns = clock_steady_ns();

	*line = (struct status_line){
		.due_ns = may_draw && progress_wanted() ? now_ns + REDRAW_NS : CLOCK_NEVER,
		.started_ns = now_ns,
		.shown_ns = now_ns,
	};
}

void status_line_update(struct status_line *line, const struct recorder *recorder,
			const struct flight *flight)
{
	const struct recorder_totals *totals = &recorder->totals;
	uint64_t now_ns = clock_steady_ns(), held, rate;
	char state[96];

	if (now_ns < line->due_ns)
		return;
	held = recorder->ring.capacity - frame_ring_room(&recorder->ring);
	rate = (raw_bytes(totals) - line->shown_raw_bytes) * (NS_PER_S / NS_PER_MS) /
	       ((now_ns - line->shown_ns) / NS_PER_MS);
	if (flight)
		snprintf(state, sizeof(state), "history %s s  %s  %" PRIu64 " window%s",
			 ratio_text(flight_history_ns(flight), NS_PER_S).text,
			 flight_has_window_open(flight) ? "TRIGGERED" : "armed", flight->windows,
			 plural(flight->windows));
	else if (totals->gaps)
		snprintf(state, sizeof(state), "unacknowledged %s  LOSS: %" PRIu64 " gap%s",
			 size_text(held).text, totals->gaps, plural(totals->gaps));
	else
		snprintf(state, sizeof(state), "unacknowledged %s  no loss", size_text(held).text);
	progress_show("%" PRIu64 " s  %s/s  ratio %sx  ring %u%%  %s",
		      (now_ns - line->started_ns) / NS_PER_S, size_text(rate).text,
		      ratio_text(raw_bytes(totals), totals->stored_bytes).text,
		      (unsigned int)(held * 100 / recorder->ring.capacity), state);
	line->due_ns = now_ns + REDRAW_NS;
	line->shown_ns = now_ns;
	line->shown_raw_bytes = raw_bytes(totals);
}

void summarise_capture(const struct recorder *recorder, const char *destination)
{
	const struct recorder_totals *totals = &recorder->totals;

	if (!raw_bytes(totals))
		say("captured nothing to %s: no event occurred", destination);
	else
		say("captured %s of AUX trace and %s of records to %s, in %s (ratio %sx)",
		    size_text(totals->aux_bytes).text, size_text(totals->record_bytes).text,
		    destination, size_text(totals->stored_bytes).text,
		    ratio_text(raw_bytes(totals), totals->stored_bytes).text);
}

void summarise_loss(const struct recorder *recorder)
{
	const struct recorder_totals *totals = &recorder->totals;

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
	advise_on_loss(totals->causes);
	hint("auxtap info lists each gap");
}
