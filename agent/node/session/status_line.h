/* SPDX-License-Identifier: MIT */
/* What record tells a person: a live line on a terminal, and a summary at the end. */
#ifndef AUXTAP_AGENT_NODE_SESSION_STATUS_LINE_H
#define AUXTAP_AGENT_NODE_SESSION_STATUS_LINE_H

#include "agent/node/recorder/recorder.h"
#include "agent/node/session/flight.h"

struct status_line {
	uint64_t due_ns; /* CLOCK_NEVER where stderr is no terminal. */
	uint64_t started_ns, shown_ns, shown_raw_bytes;
};

void status_line_start(struct status_line *line, bool may_draw);
/* Draws the line if it is due. flight is NULL for a stream. */
void status_line_update(struct status_line *line, const struct recorder *recorder,
			const struct flight *flight);

void summarise_capture(const struct recorder *recorder, const char *destination);
/* Says nothing if nothing was lost. */
void summarise_loss(const struct recorder *recorder);

#endif
