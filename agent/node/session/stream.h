/* SPDX-License-Identifier: MIT */
/* The operations of a stream, for the modes that build on it. */
#ifndef AUXTAP_AGENT_NODE_SESSION_STREAM_H
#define AUXTAP_AGENT_NODE_SESSION_STREAM_H

#include "agent/node/session/mode.h"

void stream_show_state(const struct run *run, char text[MODE_STATE_TEXT_SIZE]);
void stream_finish(struct run *run, bool complete);
enum status stream_summarise(const struct run *run, enum status status);
bool stream_has_undelivered(const struct run *run);

#endif
