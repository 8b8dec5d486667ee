/* SPDX-License-Identifier: MIT */
/* For a sink that starts only at the end: ends the capture where it would otherwise drop data. */
#ifndef AUXTAP_AGENT_NODE_SESSION_ONE_SHOT_H
#define AUXTAP_AGENT_NODE_SESSION_ONE_SHOT_H

#include "agent/node/recorder/recorder.h"

struct one_shot {
	struct recorder *recorder;
	uint64_t most_bytes;   /* Of all numbered frames. */
	const char *why_ended; /* NULL unless this has ended the capture. */
};

/* Takes the recorder's admit hook, and sets its ended when the ring or most_bytes is used up. */
void one_shot_attach(struct one_shot *shot, struct recorder *recorder, uint64_t most_bytes);

#endif
