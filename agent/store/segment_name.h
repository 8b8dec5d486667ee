/* SPDX-License-Identifier: MIT */
/* A segment is named FIRST-open.axt while it grows, and FIRST-LAST.axt once it is sealed. */
#ifndef AUXTAP_AGENT_STORE_SEGMENT_NAME_H
#define AUXTAP_AGENT_STORE_SEGMENT_NAME_H

#include <inttypes.h>

#define SEGMENT_SEQ	    "%012" PRIu64
#define SEGMENT_OPEN_ENDING "-open.axt"

enum segment_kind {
	SEGMENT_NONE, /* Some other file. */
	SEGMENT_OPEN,
	SEGMENT_SEALED,
};

struct seq_range {
	uint64_t first, end;
};

/* Parses a file's name. For an open segment it sets only range->first. */
enum segment_kind segment_kind(const char *name, struct seq_range *range);

#endif
