// SPDX-License-Identifier: MIT
/* Lets the collector fire. The link takes its request, and the session passes that to the mode. */
#include "agent/node/plan/trigger.h"

const struct trigger_row remote_trigger = {
	.word = "remote",
	.usage = "remote",
	.is_remote = true,
};
