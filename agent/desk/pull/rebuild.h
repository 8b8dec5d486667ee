/* SPDX-License-Identifier: MIT */
/* Makes a capture of the lines that an assembler holds, and tells which lines to ask for again. */
#ifndef AUXTAP_AGENT_DESK_PULL_REBUILD_H
#define AUXTAP_AGENT_DESK_PULL_REBUILD_H

#include "agent/desk/pull/assembler.h"

#define LINES_TO_THE_END UINT32_MAX

struct line_range {
	uint32_t first, last;
};

/* Rising, and apart from each other. Free items. */
struct line_ranges {
	struct line_range *items;
	size_t count;
};

/*
 * Lists the fewest lines that would complete the dump with this tag, which has line_count lines.
 * If no line of a block tells where its parity starts, all absent lines of that block are listed.
 */
enum status dump_wanted(const struct assembler *assembler, uint32_t tag, uint32_t line_count,
			struct line_ranges *wanted);

struct rebuilt {
	struct dump dump;
	uint8_t *bytes; /* Whole, intact frames of one recording, and nothing else. */
	size_t byte_count, frames;
	uint64_t dropped_bytes; /* That arrived, but in no such frame. */
	uint32_t repaired_lines;
	struct line_ranges missing; /* Past repair. The last may run to LINES_TO_THE_END. */
};

/* Free it even if this fails. */
enum status dump_rebuild(const struct assembler *assembler, const struct dump *dump,
			 struct rebuilt *rebuilt);
void rebuilt_free(struct rebuilt *rebuilt);

#endif
