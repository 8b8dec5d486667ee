/* SPDX-License-Identifier: MIT */
/* The live line that record draws on a terminal. */
#ifndef AUXTAP_AGENT_NODE_SESSION_STATUS_LINE_H
#define AUXTAP_AGENT_NODE_SESSION_STATUS_LINE_H

#include "agent/node/recorder/recorder.h"

struct status_line {
	uint64_t due_ns; /* CLOCK_NEVER where stderr is no terminal. */
	uint64_t started_ns, shown_ns, shown_raw_bytes;
};

void status_line_start(struct status_line *line, bool may_draw);
/* Draws the line, once it is due. It ends with the state of the mode. */
void status_line_update(struct status_line *line, const struct recorder *recorder,
			const char *state);

#endif
