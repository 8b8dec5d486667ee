/* SPDX-License-Identifier: MIT */
/*
 * A buffer that keeps its first bytes in memory and the rest in a scratch file. After an error it
 * stays failed.
 */
#ifndef AUXTAP_AGENT_DESK_BASE_SPILL_BUFFER_H
#define AUXTAP_AGENT_DESK_BASE_SPILL_BUFFER_H

#include "agent/base/message.h"

/* Start with only memory_bytes set. */
struct spill_buffer {
	size_t memory_bytes;
	uint64_t bytes; /* The next append goes to this offset. Set it to 0 to reuse the buffer. */
	bool failed;	/* The error has been reported. */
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
