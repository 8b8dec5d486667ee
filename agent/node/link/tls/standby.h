/* SPDX-License-Identifier: MIT */
/* The connection by which a collector knows that a flight recorder is armed. */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_STANDBY_H
#define AUXTAP_AGENT_NODE_LINK_TLS_STANDBY_H

#include "agent/node/link/sink.h"

/* sink_row.stand_by, for a sink whose state is a struct client. */
void standby_run(struct sink *sink, struct sink_io *io);

#endif
