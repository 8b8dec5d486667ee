/* SPDX-License-Identifier: MIT */
/*
 * Precautions for a driver that copies whole blocks to the head of the AUX area, as hisi_ptt's
 * does.
 *
 * Such a driver commits part of a block when it is stopped. The kernel may stop it and start it
 * again unasked: to move it off a CPU that goes offline, and before Linux 6.12 whenever a pinned
 * event starts on its CPU. The head is then off the blocks' boundaries. From there the driver stops
 * without a word near the area's end, or, if it started in the last block, copies past the end and
 * oopses.
 *
 * So a tracer whose head is off a boundary is reopened at once. And while the head is in the last
 * block, the kernel is shown a tail at the area's end, which we call the guard. A start before the
 * end then finds no room and fails, but the running driver goes on once it has filled the block.
 * The price is that the driver overwrites that block if the reader stalls for a whole lap.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_BLOCK_GUARD_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_BLOCK_GUARD_H

#include "agent/node/source/perf/buffer.h"

/*
 * Before a drain: disables a tracer that cannot safely go on, and lifts the guard once the head has
 * moved. Returns the position up to which the area may be drained.
 */
uint64_t block_guard_check(struct buffer *buffer);
/* After a drain: places the guard if the driver is filling the last block. */
void block_guard_place(struct buffer *buffer);

#endif
