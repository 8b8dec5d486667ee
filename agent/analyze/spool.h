/* SPDX-License-Identifier: MIT */
/* Bytes put aside: the first in memory, the rest in a scratch file. The first error sticks. */
#ifndef AUXTAP_AGENT_ANALYZE_SPOOL_H
#define AUXTAP_AGENT_ANALYZE_SPOOL_H

#include "agent/message.h"

/* Start from all zeros but memory_bytes. */
struct spool {
	size_t memory_bytes;
	uint64_t bytes; /* Where the next go. Set it to 0 to start again. */
	bool failed;	/* It has said why. */
	bool has_file;
	int fd;
	uint8_t *memory;
};

void spool_append(struct spool *spool, const void *data, size_t bytes);
void spool_write_at(struct spool *spool, uint64_t offset, const void *data, size_t bytes);
/* Yields zeros after an error. */
void spool_read_at(struct spool *spool, uint64_t offset, void *data, size_t bytes);
void spool_free(struct spool *spool);

#endif
