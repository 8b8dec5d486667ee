// SPDX-License-Identifier: MIT
#include "agent/node/plan/preset.h"

static const struct preset_event events[] = {
	{ "block:block_rq_issue", PRESET_ESSENTIAL },
	{ "block:block_rq_complete", PRESET_ESSENTIAL },
	{ "block:block_rq_requeue", 0 },
	/* This fires in the task that asked, while a worker may issue the request. */
	{ "block:block_getrq", 0 },
	{ "kmsg", 0 },
	{ 0 },
};

const struct preset_row disk_preset = {
	.name = "disk",
	.question = "which disk request was slow, or failed?",
	.events = events,
};
