/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_LINK_WINDOW_DELIVERY_H
#define AUXTAP_AGENT_NODE_LINK_WINDOW_DELIVERY_H

#include "agent/node/link/sink.h"

/*
 * The link thread's loop for a flight recorder. It delivers each window that is offered, and the
 * spool's files between them, until the capture thread has finished or the sink fails.
 */
enum status deliver_windows(const struct sink_row *row, struct sink *sink, struct sink_io *io);

#endif
