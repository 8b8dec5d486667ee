/* SPDX-License-Identifier: MIT */
/* How many workers a session gets, and on which CPUs. */
#ifndef AUXTAP_AGENT_NODE_SESSION_WORKER_CHOICE_H
#define AUXTAP_AGENT_NODE_SESSION_WORKER_CHOICE_H

#include "agent/node/recorder/workers.h"
#include "agent/node/session/session.h"

/* plan is NULL for a replay, whose source must be open. */
void workers_choose(struct worker_settings *settings, const struct session *session,
		    const struct plan *plan);

#endif
