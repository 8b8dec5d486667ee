/* SPDX-License-Identifier: MIT */
/* When a capture started, on a clock that it shares with others. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_START_TIME_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_START_TIME_H

#include "agent/store/reader.h"

/*
 * Sets the time since 1970, or 0 if it is not known. It is on the collector's clock if a collector
 * has measured the node's, and otherwise on the node's own. This reads the capture by a reader of
 * its own.
 */
enum status find_start_time(const struct reader *reader, uint64_t *wall_ns);

#endif
