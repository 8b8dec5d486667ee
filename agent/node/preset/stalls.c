// SPDX-License-Identifier: MIT
#include "agent/node/plan/preset.h"

static const struct preset_event events[] = {
	{ "sched:sched_switch", PRESET_ESSENTIAL | PRESET_STACKS },
	/* Unlike sched_wakeup, this fires in the waker. */
	{ "sched:sched_waking", PRESET_STACKS },
	{ "sched:sched_wakeup_new", 0 },
	{ "sched:sched_migrate_task", 0 },
	{ "filelock:flock_lock_inode", 0 },
	{ "filelock:posix_lock_inode", 0 },
	{ "filelock:break_lease_block", 0 },
	{ "irq:irq_handler_entry", 0 },
	{ "irq:irq_handler_exit", 0 },
	{ "irq:softirq_entry", 0 },
	{ "irq:softirq_exit", 0 },
	{ "oom:mark_victim", 0 },
	{ "thermal:thermal_zone_trip", 0 },
	{ "thermal:cdev_update", 0 },
	{ "power:cpu_frequency_limits", 0 },
	{ "kmsg", 0 },
	{ 0 },
};

const struct preset_row stalls_preset = {
	.name = "stalls",
	.question = "why did a task wait, and for whom?",
	.events = events,
	.needs_symbols = true,
};
