/* SPDX-License-Identifier: MIT */
/* The collector's confinement. docs/internals/confinement.md has more. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONFINE_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONFINE_H

#include "agent/desk/collector/collector.h"

/*
 * Becomes --user, makes the store's folder, and gives up writing anywhere else. Call it before any
 * thread starts.
 */
enum status confine_collector(const struct collector_settings *settings);

#endif
