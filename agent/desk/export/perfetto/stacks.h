/* SPDX-License-Identifier: MIT */
/* Samples with their stacks, from which Perfetto draws a flame graph of any span of time. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_STACKS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_STACKS_H

#include "agent/desk/analyses/profile/call_tree.h"
#include "agent/desk/export/perfetto/threads.h"

struct stacks {
	struct timeline *timeline;
	/* Perfetto is told of each binary, function and stack once, and then knows it by a number.
	 */
	struct keyed_rows binaries, functions, calls;
	uint64_t last_number;
	const struct function *frames[MOST_FRAMES];
	uint64_t counted[MAX_CPUS]; /* The sum of the periods, which Perfetto draws as a counter. */
	bool out_of_memory;
};

void stacks_open(struct stacks *stacks, struct timeline *timeline);
void stacks_close(struct stacks *stacks);
/* Call it before the first sample. */
void stacks_name_event(struct stacks *stacks, const char *name);
void stacks_write_sample(struct stacks *stacks, const struct event_item *item, uint32_t cpu,
			 struct task_ids ids);

#endif
