/* SPDX-License-Identifier: MIT */
/* What the kernel's records say was lost before a perf.data file was replayed or read. */
#ifndef AUXTAP_AGENT_DESK_BASE_RECORDING_LOSS_H
#define AUXTAP_AGENT_DESK_BASE_RECORDING_LOSS_H

#include <stdint.h>

struct recording_loss {
	uint64_t records, samples, aux_truncations;
};

#endif
