/* SPDX-License-Identifier: MIT */
/* Writes one capture to its place on the timeline, as a guest of the report's analyses. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_CAPTURE_TRACE_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_CAPTURE_TRACE_H

#include "agent/desk/base/selection.h"
#include "agent/desk/export/perfetto/timeline.h"
#include "agent/store/reader.h"

enum status capture_trace_write(struct timeline *timeline, struct reader *reader,
				const struct selection *selection);

#endif
