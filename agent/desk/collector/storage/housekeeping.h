/* SPDX-License-Identifier: MIT */
/* The thread that looks after the sealed files: it ships them, and deletes the oldest. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_HOUSEKEEPING_H
#define AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_HOUSEKEEPING_H

#include "agent/desk/collector/storage/shipper.h"
#include "platform/process/thread.h"

/* Zero sets no limit. */
struct retention {
	uint64_t bytes, age_ns;
};

/* Set the first three fields, and zero the rest. */
struct housekeeping {
	struct inventory *inventory;
	struct shipper *shipper;
	struct retention retention;
	struct thread thread;
	atomic_bool stopping;
	uint64_t may_scan_ns, next_scan_ns;
	bool said_overfull, said_undeletable;
};

/* With scan_first, the accounts are right when it returns. */
int housekeeping_start(struct housekeeping *housekeeping, bool scan_first);
/* Gives shipping a few seconds to finish. Does nothing for one that has not started. */
void housekeeping_stop(struct housekeeping *housekeeping);

#endif
