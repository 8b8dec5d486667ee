/* SPDX-License-Identifier: MIT */
/* The capture thread's loop: it sleeps, drains the sources, and tells the mode what has happened.
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_LOOP_H
#define AUXTAP_AGENT_NODE_SESSION_LOOP_H

#include "agent/node/session/control_socket.h"
#include "agent/node/session/mode.h"
#include "agent/node/session/status_line.h"

struct loop {
	struct run run;
	const struct mode_row *mode;
	struct control_socket control;
	struct status_line status_line;
	struct pollfd *polls;
	uint64_t boot_wall_ns;
	int other_signals;
};

/* Takes the loop's memory, and opens its signals and its socket. */
enum status loop_open(struct loop *loop);
/* Returns when the capture ends, or fails. */
enum status loop_run(struct loop *loop);

#endif
