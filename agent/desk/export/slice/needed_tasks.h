/* SPDX-License-Identifier: MIT */
/*
 * Finds the records of tasks and maps that the kept samples need, and no others. A task inherits
 * its name and its maps, so these may be a parent's, but only from before the fork, and only if the
 * task has not run a new program since.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_NEEDED_TASKS_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_NEEDED_TASKS_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/export/slice/marks.h"
#include "proto/perf/perf_record.h"

struct needed_tasks {
	struct marks *marks;
	struct keyed_rows tasks;
	struct spill_buffer links;
	struct keyed_rows paths; /* The key_of_text() of each file that a marked record maps. */
};

void needed_tasks_init(struct needed_tasks *needed, struct marks *marks);
void needed_tasks_free(struct needed_tasks *needed);

/* Takes every record of a task or a map, in order of time with the calls of the next function. */
void needed_tasks_learn(struct needed_tasks *needed, const struct perf_record *record,
			uint64_t position);
/* Marks what names this thread and its code as of now, and the kernel's. */
void needed_tasks_mark(struct needed_tasks *needed, uint32_t pid, uint32_t tid);

bool needed_tasks_has_path(const struct needed_tasks *needed, const char *path);
/* Says why, if some record may not have been marked. */
enum status needed_tasks_status(const struct needed_tasks *needed);

#endif
