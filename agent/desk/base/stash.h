/* SPDX-License-Identifier: MIT */
/* Bytes put aside: the first in memory, the rest in a scratch file. The first error sticks. */
#ifndef AUXTAP_AGENT_DESK_BASE_STASH_H
#define AUXTAP_AGENT_DESK_BASE_STASH_H

#include "agent/base/message.h"

/* Start from all zeros but memory_bytes. */
struct stash {
	size_t memory_bytes;
	uint64_t bytes; /* Where the next go. Set it to 0 to start again. */
	bool failed;	/* It has said why. */
	bool has_file;
	int fd;
	uint8_t *memory;
};

void stash_append(struct stash *stash, const void *data, size_t bytes);
void stash_write_at(struct stash *stash, uint64_t offset, const void *data, size_t bytes);
/* Yields zeros after an error. */
void stash_read_at(struct stash *stash, uint64_t offset, void *data, size_t bytes);
void stash_free(struct stash *stash);

#endif
