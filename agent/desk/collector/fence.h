/* SPDX-License-Identifier: MIT */
/* The collector's confinement. docs/security.md has more. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_FENCE_H
#define AUXTAP_AGENT_DESK_COLLECTOR_FENCE_H

#include "agent/desk/collector/collector.h"

/* Becomes --user, makes the store's folder, and keeps to it. Call it before any thread starts. */
enum status fence_collector(const struct collector_settings *settings);

#endif
