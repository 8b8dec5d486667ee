/* SPDX-License-Identifier: MIT */
/* Sorts armour lines, which may come in any order and many times, into their dumps. */
#ifndef AUXTAP_AGENT_DESK_PULL_ASSEMBLER_H
#define AUXTAP_AGENT_DESK_PULL_ASSEMBLER_H

#include "agent/base/message.h"
#include "proto/serial/line_joiner.h"

#define ASSEMBLER_MAX_LINES ARMOUR_MAX_LINES /* Different ones, of all dumps together. */

struct held_line {
	struct armour_line line;
	uint32_t previous; /* The index of its dump's line before it. */
	bool guessed;
	bool disputed; /* Another with its number said something else. */
};

/* The lines of one tag. */
struct dump {
	uint32_t tag;
	uint32_t lines, disputed;
	uint32_t newest; /* The index of a held_line. */
};

/* Start from all zeros. The first error sticks, and has been reported. */
struct assembler {
	enum status status;
	struct dump *dumps; /* In the order in which they first appeared. */
	struct held_line *lines;
	size_t dump_count, line_count;
	struct assembler_slot *slots;
	size_t slot_count;
	uint64_t seed;
};

/* Fits log_listener's line, with the assembler as its context. */
void assembler_add(void *context, const struct found_line *found);
/* NULL if no line has this tag. Valid until the next line is added. */
const struct dump *assembler_find(const struct assembler *assembler, uint32_t tag);
/* A copy of a dump's lines by number, for the caller to free. NULL, once reported, if no memory. */
struct held_line *assembler_sorted(const struct assembler *assembler, const struct dump *dump);
void assembler_free(struct assembler *assembler);

#endif
