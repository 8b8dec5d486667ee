/* SPDX-License-Identifier: MIT */
/*
 * Runs --on-seal's program for each sealed file. The collector may start no program once it is
 * confined, so helpers that were forked before then do it.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_SHIPPER_H
#define AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_SHIPPER_H

#include "agent/desk/collector/base/log_budget.h"
#include "agent/desk/collector/storage/inventory.h"
#include "platform/process/wait.h"
#include "platform/sandbox/helper_process.h"

#define MAX_SHIPPING_JOBS 64

struct shipping_settings {
	const char *program; /* NULL for none. */
	uint64_t jobs, timeout_ns;
};

/* Start from all zeros. */
struct shipper {
	const struct shipping_settings *settings;
	struct log_budget log;
	size_t job_count;
	struct shipping_job {
		struct helper_process helper;
		struct sealed_file *file; /* NULL while it is idle. */
		uint64_t pause_until_ns;
	} jobs[MAX_SHIPPING_JOBS];
};

/* Call it before any thread starts or any key is read. Close it even if this fails. */
enum status shipper_open(struct shipper *shipper, const struct shipping_settings *settings,
			 const struct user *user);
/* Ends the programs that still run. */
void shipper_close(struct shipper *shipper);

/* Takes the outcomes that have come, and starts the jobs that are due. */
void shipper_turn(struct shipper *shipper, struct inventory *inventory);
bool shipper_is_busy(const struct shipper *shipper);
/* Fills in what to wait for, and returns how many jobs are running. */
size_t shipper_watch(const struct shipper *shipper, struct pollfd fds[MAX_SHIPPING_JOBS]);

#endif
