/* SPDX-License-Identifier: MIT */
/* The sinks that this board carries. */
#ifndef AUXTAP_AGENT_NODE_LINK_SINK_TABLE_H
#define AUXTAP_AGENT_NODE_LINK_SINK_TABLE_H

#include "agent/node/link/sink.h"

/* The row that takes this destination, or NULL. */
const struct sink_row *sink_row_for(const char *destination);
/* Refuses a destination that no row takes, and any option that its row does not take. */
enum status sink_check_settings(const struct link_settings *settings);

#endif
