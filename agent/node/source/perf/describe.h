/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_DESCRIBE_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_DESCRIBE_H

#include "agent/node/source/perf/buffer_set.h"
#include "agent/store/description.h"

/* Describes this machine and its open events, so that perf can read them on another. */
enum status describe_live(const struct plan *plan, const struct buffer_set *set,
			  struct description *description, const struct identity *identity);

#endif
