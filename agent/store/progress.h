/* SPDX-License-Identifier: MIT */
/* Shows a line of progress on the terminal while a slow read goes on. */
#ifndef AUXTAP_AGENT_STORE_PROGRESS_H
#define AUXTAP_AGENT_STORE_PROGRESS_H

#include "agent/store/catalog.h"

struct progress {
	bool shown;
	uint64_t bytes, total_bytes; /* The total is 0 for a pipe. */
	uint64_t next_ns;
};

/* output is where the command's data goes meanwhile, or NULL. */
void progress_begin(struct progress *progress, const struct catalog *catalog, const char *output);
void progress_update(struct progress *progress, uint64_t bytes);

#endif
