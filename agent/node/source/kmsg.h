/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_SOURCE_KMSG_H
#define AUXTAP_AGENT_NODE_SOURCE_KMSG_H

#include "agent/node/source/source.h"

/* Adds the event of the kernel's log, for lines from elsewhere, unless the plan records the log. */
void kmsg_describe(struct description *description, const struct plan *plan);

#endif
