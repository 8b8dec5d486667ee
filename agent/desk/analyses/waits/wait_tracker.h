/* SPDX-License-Identifier: MIT */
/* Follows each task through the scheduler's tracepoints, and hands over each wait that it had. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_TRACKER_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_TRACKER_H

#include "agent/desk/analyses/waits/cpu_history.h"
#include "agent/desk/analyses/waits/wait_events.h"
#include "agent/desk/base/keyed_rows.h"

#define MOST_FOLLOWED_TASKS ((uint32_t)1 << 22) /* Linux has no more ids than these. */
#define MOST_OPEN_WAITS	    ((uint32_t)1 << 18)

/* The walk is over the stack with which the task left the CPU. The handler may change the wait. */
typedef void wait_handler(void *context, struct wait *wait, struct stack_walk walk);

struct wait_tracker {
	const struct wait_events *events;
	const struct event_decoder *decoder;
	wait_handler *handle;
	void *context;

	struct keyed_rows tasks, files, exits;
	struct open_wait *open; /* In no order. */
	uint32_t open_count, open_capacity;
	struct cpu_history *cpus[MAX_CPUS];

	uint64_t now_ns;   /* The time of the latest sample. */
	uint64_t since_ns; /* No sample is missing from here on. */
	uint64_t losses;
	/* A recorder turns its events on CPU by CPU. It is taken to have finished by settled_ns. */
	bool has_switched;
	uint64_t first_switch_ns, settled_ns;
	struct cpu_set sampled_cpus;
	uint64_t untracked; /* Waits that did not fit. */
	bool out_of_memory;
};

/* Set the first four members before the first sample. */
void wait_tracker_init(struct wait_tracker *tracker);
void wait_tracker_free(struct wait_tracker *tracker);

void wait_tracker_take(struct wait_tracker *tracker, const struct event_item *item,
		       const struct wait_event *event);
/* Exits may come in any order. Their times are on the capture's clock. */
void wait_tracker_take_exit(struct wait_tracker *tracker, uint32_t sample_tid, uint64_t clock_ns);
/* Hands over the waits that are open, as far as they are known to have lasted. */
void wait_tracker_lose(struct wait_tracker *tracker, uint64_t from_ns, uint64_t until_ns);
void wait_tracker_finish(struct wait_tracker *tracker, uint64_t end_ns);

struct cpu_use wait_tracker_cpu_use(const struct wait_tracker *tracker, struct queueing queueing);

#endif
