/* SPDX-License-Identifier: MIT */
/* STORE/AGENT/CAPTURE-ID/ and its segments. What it holds is known from their names alone. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_STORE_H
#define AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_STORE_H

#include <stdatomic.h>

#include "agent/base/message.h"
#include "agent/desk/collector/storage/segment.h"

struct store {
	const char *root;
	char absolute[PATH_MAX];
	int lock;
	atomic_bool failing;	/* A failure was logged, and no frame stored since. */
	atomic_bool unwritable; /* The same, but a successful probe clears it too. */
	uint64_t next_probe_ns;
};

/* Locks the store's folder, and seals what a crash left open. */
enum status store_open(struct store *store, const char *root);
/*
 * Tries to write to an unwritable store now and then. A load balancer sends no agent to an
 * unhealthy collector, so nothing else would find out that it works again.
 */
void store_probe(struct store *store);
void store_close(struct store *store);

/* How much of a path from store_folder() names the store itself. */
static inline size_t store_prefix_length(const struct store *store)
{
	return strlen(store->root) + !ends_with(store->root, "/");
}

/* The capture's folder, in the heap, or NULL. */
char *store_folder(const struct store *store, const char *agent, const struct capture_id *id);

/*
 * Finds the first hole from from_seq on in segment->folder, and creates the segment that fills it.
 * The caller holds the capture's lock. It may wait for the disk.
 */
int store_begin_segment(struct segment *segment, uint64_t from_seq, struct hole *hole);
/* The first frame from from_seq on that is in no sealed file of the folder now. */
uint64_t store_first_lacking(const char *folder, uint64_t from_seq);

#endif
