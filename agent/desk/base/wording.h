/* SPDX-License-Identifier: MIT */
/* How all the readers speak of events and gaps. */
#ifndef AUXTAP_AGENT_DESK_BASE_WORDING_H
#define AUXTAP_AGENT_DESK_BASE_WORDING_H

#include "agent/base/writer.h"
#include "agent/store/capture.h"
#include "agent/store/piece.h"
#include "proto/base/text.h"

/* For an event that was recorded with no name. */
void name_event_by_attr(const struct capture *capture, const struct perf_attr *attr,
			char name[SECTION_NAME_SIZE]);

/* Foreign text, which may lie in storage. */
const char *gap_source_name(const struct capture *capture, const struct gap *gap, uint16_t number,
			    struct short_text *storage);
/* "4 KiB, at AUX offset 512" or "size unknown". */
void write_gap_size(const struct gap *gap, struct writer *out);

#endif
