// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/task_sieve.h"

#include "agent/node/source/perf/buffer.h"

#define SAMPLE_ID_TID_FROM_END (SAMPLE_ID_TIME_FROM_END + sizeof(uint32_t))

/* A command is traced only from its exec, which the marker reports. */
static bool was_traced_from_start(const struct buffer *buffer, uint32_t tid)
{
	for_each_handle(handle, buffer)
		if (handle->tid == (int)tid)
			return !(handle->event->attr.flags & ATTR_ENABLE_ON_EXEC);
	return false;
}

static bool is_traced(const struct buffer *buffer, uint32_t tid)
{
	const struct task_sieve *sieve = &buffer->sieve;

	if (sieve->state == SIEVE_STARTING)
		return was_traced_from_start(buffer, tid);
	return sieve->state == SIEVE_UNSURE || (sieve->state == SIEVE_INSIDE && sieve->tid == tid);
}

bool task_sieve_keeps(struct buffer *buffer, const struct perf_record *record)
{
	struct task_sieve *sieve = &buffer->sieve;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return is_traced(buffer, load_le32(record->body.data + SAMPLE_TID_AT));
	case PERF_RECORD_LOST:
		sieve->state = SIEVE_UNSURE;
		return true;
	case PERF_RECORD_EXIT:
		sieve->state = SIEVE_OUTSIDE;
		return false;
	case PERF_RECORD_SWITCH:
		sieve->state =
			record->misc & PERF_RECORD_MISC_SWITCH_OUT ? SIEVE_OUTSIDE : SIEVE_INSIDE;
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		sieve->state = SIEVE_INSIDE;
		break;
	default:
		return true;
	}
	sieve->tid = load_le32(record->body.data + record->body.bytes - SAMPLE_ID_TID_FROM_END);
	return false;
}
