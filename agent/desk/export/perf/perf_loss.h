/* SPDX-License-Identifier: MIT */
/*
 * Turns a gap into records that perf understands: a truncated AUX record, a LOST record, or both.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_LOSS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_PERF_LOSS_H

#include "agent/store/capture.h"
#include "agent/store/piece.h"

/* Two records, each of a header, up to three fields and a sample id of up to six. */
#define PERF_LOSS_MAX_BYTES (2 * (1 + 3 + 6) * sizeof(uint64_t))

/*
 * The capture must have at least one event. This writes nothing for a gap that the kernel's own
 * records already report.
 */
void perf_loss_put(struct packer *packer, const struct capture *capture, const struct piece *piece);

#endif
