/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_CAPTURE_DESCRIBE_H
#define AUXTAP_AGENT_CAPTURE_DESCRIBE_H

#include "agent/capture/layout.h"
#include "agent/description.h"

/* Describes this machine and its open events, so that perf can read them on another. */
enum status describe_live(const struct plan *plan, const struct layout *layout,
			  struct description *description, struct identity *identity);

#endif
