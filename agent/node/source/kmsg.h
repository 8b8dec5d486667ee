/* SPDX-License-Identifier: MIT */
/* The kernel's log as a source, alone or beside perf events. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_KMSG_H
#define AUXTAP_AGENT_NODE_SOURCE_KMSG_H

#include "agent/node/plan/trigger.h"
#include "agent/node/source/source.h"
#include "agent/store/description.h"

/* What it reserves: one frame's lines, and one record as it was read. */
#define LOG_SOURCE_BYTES ((size_t)44 << 10)

/*
 * If source is open, the log is added to it. If it is all zeros, the log is the whole source.
 * Close the source even if this fails.
 */
enum status log_source_open(struct source *source, const struct trigger *triggers,
			    struct description *description, struct identity *identity);

#endif
