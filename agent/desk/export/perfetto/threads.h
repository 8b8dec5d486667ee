/* SPDX-License-Identifier: MIT */
/* Tells Perfetto the name and the process of each thread. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_THREADS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_THREADS_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/decode/event_decoder.h"
#include "agent/desk/export/perfetto/timeline.h"

/* Linux's ids are below half of this. The upper half is for those of a PID namespace. */
#define IDS_PER_CAPTURE 10000000

struct threads {
	struct timeline *timeline;
	/* A tracepoint's fields have the machine's ids, but a sample has those of the namespace. */
	bool has_two_numberings;
	struct keyed_rows rows;
};

/* As the capture numbers them. Both are 0 for the idle task, and for one that is not known. */
struct task_ids {
	uint32_t pid, tid;
};

void threads_open(struct threads *threads, struct timeline *timeline,
		  const struct event_decoder *events);
void threads_close(struct threads *threads);

/* Call it for every sample. Returns its task, of which it tells Perfetto if the sample is selected.
 */
struct task_ids threads_take(struct threads *threads, const struct event_item *item);
/* Returns the process of a thread that has had a sample, or else UNKNOWN_ID. */
uint32_t threads_process_of(const struct threads *threads, uint32_t tid);

/* The id that a process or a thread has in the trace. Perfetto has one idle task for all CPUs. */
static inline uint32_t timeline_id(const struct timeline *timeline, uint32_t id)
{
	return id ? timeline->first_id + id : 0;
}

#endif
