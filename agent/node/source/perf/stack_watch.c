// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/stack_watch.h"

#include "agent/node/source/perf/buffer.h"
#include "proto/base/text.h"
#include "proto/perf/perf_sample.h"

#define MIN_STACKS    10
#define ENOUGH_STACKS 2000
/*
 * The watch gives up after this many samples, since those of an idle machine have no user stack to
 * judge by.
 */
#define MAX_SAMPLES  50000
#define WARN_PERCENT 75
/* If the register that the kernel follows happens to hold a pointer, it finds one false frame. */
#define SHALLOW_DEPTH 2

void stack_watch_sample(struct stack_watch *watch, const struct buffer *buffer,
			const struct perf_record *record)
{
	struct perf_sample sample;

	if (watch->judged)
		return;
	for_each_handle(handle, buffer) {
		size_t depth;

		if (handle->id != load_le64(record->body.data) ||
		    perf_sample_parse(&sample, &handle->event->attr, record))
			continue;
		/* A stack that max-stack cut short says nothing of frame pointers. */
		if (handle->event->attr.sample_max_stack)
			break;
		depth = perf_sample_depth(&sample, PERF_CONTEXT_USER);
		watch->user_stacks += depth > 0;
		watch->shallow_stacks += depth && depth <= SHALLOW_DEPTH;
		break;
	}
	if (++watch->samples == MAX_SAMPLES || watch->user_stacks == ENOUGH_STACKS)
		stack_watch_judge(watch);
}

void stack_watch_judge(struct stack_watch *watch)
{
	if (!watch->judged && watch->user_stacks >= MIN_STACKS &&
	    watch->shallow_stacks * PERCENT >= watch->user_stacks * WARN_PERCENT) {
		say("%u of %u user stacks are one frame deep, or two: the code may be Thumb-2, or lack frame pointers",
		    watch->shallow_stacks, watch->user_stacks);
		hint("record with --call-graph dwarf, or build with -fno-omit-frame-pointer (and -marm)");
	}
	watch->judged = true;
}
