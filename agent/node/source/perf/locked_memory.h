/* SPDX-License-Identifier: MIT */
/* Fits a capture's buffers to the memory that the kernel lets this user lock. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_LOCKED_MEMORY_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_LOCKED_MEMORY_H

#include "agent/node/source/perf/buffer_set.h"

/*
 * Halves the largest data rings until all fit this user's limit. If that cannot be, changes none.
 */
void locked_memory_fit(struct buffer_set *set, const struct plan *plan);

#endif
