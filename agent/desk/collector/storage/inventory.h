/* SPDX-License-Identifier: MIT */
/*
 * The sealed files: how much each agent has, which wait for --on-seal, and which may be deleted.
 * The store itself is the record. A file counts as shipped once it has a mark beside it.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_INVENTORY_H
#define AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_INVENTORY_H

#include "agent/desk/collector/base/counters.h"
#include "agent/desk/collector/storage/file_queue.h"
#include "agent/desk/collector/storage/store.h"

/* Zero it, set the first five fields, and call inventory_init(). */
struct inventory {
	struct store *store;
	struct accounts *accounts;
	struct counters *counters;
	bool ships, deletes;
	struct file_queue to_ship, to_delete;
	int wakeup; /* Wakes the housekeeping thread when a file is queued. */
	atomic_bool scan_wanted;
};

int inventory_init(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

/* Does what segment_seal() does, and then counts and queues the file. */
int inventory_seal(struct inventory *inventory, struct account *account, struct segment *segment,
		   uint64_t end_seq);

/* The rest is for one thread. */

/* Counts the store's files anew. Set queue_for_shipping only while none is being shipped. */
void inventory_scan(struct inventory *inventory, bool queue_for_shipping);
/* Takes ownership of the file, which may be gone. Returns 0, or why it could not be marked. */
int inventory_shipped(struct inventory *inventory, struct sealed_file *file);
int inventory_delete(struct inventory *inventory, const struct sealed_file *file);

#endif
