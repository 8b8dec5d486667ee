// SPDX-License-Identifier: MIT
#include "agent/node/session/status_line.h"

#include <inttypes.h>

#include "agent/base/message.h"
#include "platform/base/clock.h"
#include "proto/base/text.h"

#define REDRAW_NS (250 * NS_PER_MS)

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
			const char *state)
{
	const struct recorder_totals *totals = &recorder->totals;
	uint64_t now_ns = clock_steady_ns(), held, rate;

	held = recorder->ring.capacity - frame_ring_room(&recorder->ring);
	rate = (recorder_raw_bytes(recorder) - line->shown_raw_bytes) * (NS_PER_S / NS_PER_MS) /
	       ((now_ns - line->shown_ns) / NS_PER_MS);
	progress_show("%" PRIu64 " s  %s/s  ratio %sx  ring %u%%  %s",
		      (now_ns - line->started_ns) / NS_PER_S, size_text(rate).text,
		      ratio_text(recorder_raw_bytes(recorder), totals->stored_bytes).text,
		      (unsigned int)(held * 100 / recorder->ring.capacity), state);
	line->due_ns = now_ns + REDRAW_NS;
	line->shown_ns = now_ns;
	line->shown_raw_bytes = recorder_raw_bytes(recorder);
}
