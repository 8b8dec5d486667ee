/* SPDX-License-Identifier: MIT */
/* What to change so that the next recording does not lose data in the same way. */
#ifndef AUXTAP_AGENT_NODE_RECORDER_LOSS_ADVICE_H
#define AUXTAP_AGENT_NODE_RECORDER_LOSS_ADVICE_H

#include "proto/format/frame_meta.h"

/* What could not keep up. */
enum limit {
	LIMIT_UNKNOWN,
	LIMIT_COMPRESSION, /* The CPU, in the capture thread or its workers. */
	LIMIT_ENCRYPTION,  /* The CPU, in the link thread. */
	LIMIT_DISK,
	LIMIT_NETWORK,
	LIMIT_READER, /* Of a pipe or a console. */
	LIMITS
};

/* One bit for each cause that has advice of its own, and one for all others. */
uint32_t gap_cause_bit(const struct gap *gap);
/* Gives a hint for each of those bits. limits has a bit for each enum limit that was met. */
void advise_on_loss(uint32_t causes, uint32_t limits);

#endif
