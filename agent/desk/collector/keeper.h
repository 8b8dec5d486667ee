/* SPDX-License-Identifier: MIT */
/* The thread that looks after the sealed files: it ships them, and deletes the oldest. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_KEEPER_H
#define AUXTAP_AGENT_DESK_COLLECTOR_KEEPER_H

#include "agent/desk/collector/shipper.h"
#include "platform/process/thread.h"

/* Zero sets no limit. */
struct retention {
	uint64_t bytes, age_ns;
};

/* Start from all zeros but the first three. */
struct keeper {
	struct inventory *inventory;
	struct shipper *shipper;
	struct retention retention;
	struct thread thread;
	atomic_bool stopping;
	uint64_t may_survey_ns, next_survey_ns;
	bool said_overfull, said_undeletable;
};

/* With survey_first, the accounts are right when it returns. */
int keeper_start(struct keeper *keeper, bool survey_first);
/* Gives shipping a few seconds to finish. Does nothing for one that has not started. */
void keeper_stop(struct keeper *keeper);

#endif
