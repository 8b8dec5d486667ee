/* SPDX-License-Identifier: MIT */
/* Makes a capture of its own of a flight recorder's history. */
#ifndef AUXTAP_AGENT_NODE_SESSION_FLIGHT_WINDOW_H
#define AUXTAP_AGENT_NODE_SESSION_FLIGHT_WINDOW_H

#include "agent/node/session/flight/flight.h"

/* For a flight that is CLOSING: writes the last frames, and offers the window to the link. */
void window_deliver(struct flight *flight);
/* Says how many triggers have been skipped since the last window, if any. */
void window_say_skipped(const struct flight *flight);

#endif
