/* SPDX-License-Identifier: MIT */
/*
 * Which of a capture's records, log lines and gaps a slice keeps. Each is known by its position:
 * the bytes of all such things before it. A large capture's marks go to a scratch file.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_MARKS_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_MARKS_H

#include "agent/desk/base/spill_buffer.h"
#include "agent/store/piece.h"

#define MARKS_MEMORY_BYTES ((size_t)8 << 20)

/* Start with only bits.memory_bytes set, to MARKS_MEMORY_BYTES. */
struct marks {
	struct spill_buffer bits;
};

/* How many positions a piece takes. */
uint64_t marks_span_of(const struct piece *piece);

/* Makes room for all positions below end. They start unmarked. */
void marks_extend(struct marks *marks, uint64_t end);
void marks_set(struct marks *marks, uint64_t position);
bool marks_has(struct marks *marks, uint64_t position);

#endif
