/* SPDX-License-Identifier: MIT */
/* Bytes put aside: the first in memory, the rest in a scratch file. The first error sticks. */
#ifndef AUXTAP_AGENT_DESK_BASE_SPILL_BUFFER_H
#define AUXTAP_AGENT_DESK_BASE_SPILL_BUFFER_H

#include "agent/base/message.h"

/* Start from all zeros but memory_bytes. */
struct spill_buffer {
	size_t memory_bytes;
	uint64_t bytes; /* Where the next go. Set it to 0 to start again. */
	bool failed;	/* It has said why. */
	bool has_file;
	int fd;
	uint8_t *memory;
};

void spill_append(struct spill_buffer *spill, const void *data, size_t bytes);
void spill_write_at(struct spill_buffer *spill, uint64_t offset, const void *data, size_t bytes);
/* Yields zeros after an error. */
void spill_read_at(struct spill_buffer *spill, uint64_t offset, void *data, size_t bytes);
void spill_free(struct spill_buffer *spill);

#endif
