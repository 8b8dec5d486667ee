/* SPDX-License-Identifier: MIT */
/* Who last took the lock on each file, as the filelock tracepoints tell it. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_FILE_LOCKS_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_FILE_LOCKS_H

#include "agent/desk/analyses/waits/wait.h"
#include "agent/desk/analyses/waits/wait_events.h"
#include "agent/desk/base/keyed_rows.h"

#define MOST_LOCKED_FILES ((uint32_t)1 << 20)

/* What a task asked for. */
struct lock_attempt {
	uint64_t file;	 /* For file_locks_find(). */
	bool is_refused; /* Another task has the lock, so this one is about to sleep. */
};

/* An empty table, for keyed_rows_free() to free. */
struct keyed_rows file_locks_table(void);
/* Takes an EVENT_FILE_LOCK. */
struct lock_attempt file_locks_take(struct keyed_rows *files, const struct event_item *item,
				    const struct wait_event *event, struct task_label taker);
/* It is all zeros for a file that did not fit. */
struct locked_file file_locks_find(const struct keyed_rows *files, uint64_t file);

#endif
