/* SPDX-License-Identifier: MIT */
/*
 * The sealed files: how much each agent has, which wait for --on-seal, and which may be deleted.
 * The store itself is the record. A file counts as shipped once it has a mark beside it.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_INVENTORY_H
#define AUXTAP_AGENT_DESK_COLLECTOR_INVENTORY_H

#include "agent/desk/collector/counters.h"
#include "agent/desk/collector/file_queue.h"
#include "agent/desk/collector/store.h"

/* Start from all zeros, and inventory_init(). */
struct inventory {
	struct store *store;
	struct accounts *accounts;
	struct counters *counters;
	bool ships, deletes;
	struct file_queue to_ship, to_delete;
	int wakeup; /* For the keeper. It rings when there is news. */
	atomic_bool survey_wanted;
};

int inventory_init(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

/* As segment_seal(), and enters the file. */
int inventory_seal(struct inventory *inventory, struct account *account, struct segment *segment,
		   uint64_t end_seq);

/* The rest is for one thread. */

/* Counts everything anew. Files are queued for shipping only if none is on its way. */
void inventory_survey(struct inventory *inventory, bool queue_for_shipping);
/* Takes the file over. It need not exist any more. Returns 0, or why it could not be marked. */
int inventory_shipped(struct inventory *inventory, struct sealed_file *file);
int inventory_delete(struct inventory *inventory, const struct sealed_file *file);

#endif
