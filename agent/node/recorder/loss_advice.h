/* SPDX-License-Identifier: MIT */
/* What to change so that the next recording does not lose data in the same way. */
#ifndef AUXTAP_AGENT_NODE_RECORDER_LOSS_ADVICE_H
#define AUXTAP_AGENT_NODE_RECORDER_LOSS_ADVICE_H

#include "proto/format/frame_meta.h"

/* One bit for each cause that has advice of its own, and one for all others. */
uint32_t gap_cause_bit(const struct gap *gap);
/* Gives a hint for each of those bits. */
void advise_on_loss(uint32_t causes);

#endif
