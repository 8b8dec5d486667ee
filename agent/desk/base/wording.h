/* SPDX-License-Identifier: MIT */
/* The words for events, gaps and times that all the commands share. */
#ifndef AUXTAP_AGENT_DESK_BASE_WORDING_H
#define AUXTAP_AGENT_DESK_BASE_WORDING_H

#include "agent/base/writer.h"
#include "agent/store/capture.h"
#include "agent/store/piece.h"
#include "proto/base/text.h"

/* Makes up a name for an event that was recorded without one. */
void name_event_by_attr(const struct capture *capture, const struct perf_attr *attr,
			char name[SECTION_NAME_SIZE]);

/*
 * Returns the name of a gap's source, which may point into storage. It may come from the capture,
 * so escape it before printing.
 */
const char *gap_source_name(const struct capture *capture, const struct gap *gap, uint16_t number,
			    struct short_text *storage);
/* Writes text such as "4 KiB, at AUX offset 512" or "size unknown". */
void write_gap_size(const struct gap *gap, struct writer *out);

/* "2026-03-02 04:11:09", in UTC. */
struct short_text wall_text(uint64_t wall_ns);
/* The same, for dates that nanoseconds cannot hold. */
struct short_text utc_text(uint64_t seconds);

/* "12.345678", the seconds of a time since the capture's start. */
struct short_text seconds_text(uint64_t ns);
/* Adds to the end of text as much as fits in size. */
PRINTF_LIKE(3) void text_append(char *text, size_t size, const char *format, ...);

#endif
