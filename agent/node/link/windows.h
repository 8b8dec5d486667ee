/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_LINK_WINDOWS_H
#define AUXTAP_AGENT_NODE_LINK_WINDOWS_H

#include "agent/node/link/sink.h"

/* The link thread of a flight recorder: each window, and the spool between them, to the end. */
enum status deliver_windows(const struct sink_ops *ops, struct sink *sink, struct feed *feed);

#endif
