/* SPDX-License-Identifier: MIT */
/* The kernel's perf events as a source. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_PERF_SOURCE_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_PERF_SOURCE_H

#include "agent/node/plan/event.h"
#include "agent/node/source/source.h"
#include "agent/store/description.h"

/* Opens the plan's events, disabled. The plan must outlive the source. */
enum status live_open(struct source *source, struct plan *plan, size_t piece_bytes,
		      struct description *description, struct identity *identity);
/* What it reserves besides the kernel's buffers. */
size_t live_memory_bytes(size_t piece_bytes);

#endif
