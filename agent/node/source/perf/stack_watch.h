/* SPDX-License-Identifier: MIT */
/* Tells the user, while there is time to record again, that frame pointers lead nowhere. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_STACK_WATCH_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_STACK_WATCH_H

#include "proto/perf/perf_record.h"

struct buffer;

/* Start from all zeros. It judges by the first samples, and costs nothing afterwards. */
struct stack_watch {
	uint32_t samples, user_stacks, shallow_stacks;
	bool judged;
};

void stack_watch_sample(struct stack_watch *watch, const struct buffer *buffer,
			const struct perf_record *record);
/* Gives the verdict for a capture that ends before the watch has seen enough samples. */
void stack_watch_judge(struct stack_watch *watch);

#endif
