// SPDX-License-Identifier: MIT
#include "proto/perf/perf_sample.h"

#include <errno.h>

#define WORD_BYTES sizeof(uint64_t)

static uint64_t take_if(struct cursor *cursor, uint64_t present)
{
	return present ? take_u64(cursor) : 0;
}

/* No record holds more items than it has bytes, and so the product cannot overflow. */
static struct span take_array(struct cursor *cursor, uint64_t count, size_t item_bytes)
{
	return take_span(cursor, MIN(count, (uint64_t)UINT32_MAX) * item_bytes);
}

static size_t words_for(uint64_t bits)
{
	return (size_t)__builtin_popcountll(bits) * WORD_BYTES;
}

static struct span take_counts(struct cursor *cursor, uint64_t format)
{
	const uint8_t *start = cursor->at;
	uint64_t members = format & PERF_FORMAT_GROUP ? take_u64(cursor) : 1;

	take_span(cursor, words_for(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					      PERF_FORMAT_TOTAL_TIME_RUNNING)));
	take_array(cursor, members,
		   WORD_BYTES + words_for(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
	return (struct span){ start, cursor->overrun ? 0 : (size_t)(cursor->at - start) };
}

static void take_branches(struct cursor *cursor, uint64_t branch_type, struct perf_sample *sample)
{
	uint64_t count = take_u64(cursor);

	sample->branch_index = take_if(cursor, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
	sample->branches = take_array(cursor, count, PERF_BRANCH_BYTES);
	if (branch_type & PERF_SAMPLE_BRANCH_COUNTERS)
		sample->branch_counters = take_array(cursor, count, WORD_BYTES);
}

static void take_registers(struct cursor *cursor, uint64_t mask, struct sample_registers *registers)
{
	registers->abi = take_u64(cursor);
	if (registers->abi)
		registers->values = take_span(cursor, words_for(mask));
}

/* A stack is stored as its size, its bytes, and then how many of those the kernel has filled. */
static struct span take_stack(struct cursor *cursor)
{
	struct span stack = take_span(cursor, take_u64(cursor));
	uint64_t filled = take_if(cursor, stack.bytes);

	cursor->overrun |= filled > stack.bytes;
	stack.bytes = (size_t)MIN(filled, stack.bytes);
	return stack;
}

static void take_head(struct cursor *cursor, uint64_t type, struct perf_sample *sample)
{
	sample->id = take_if(cursor, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(cursor, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = take_u32(cursor);
		sample->tid = take_u32(cursor);
	}
	sample->time_ns = take_if(cursor, type & PERF_SAMPLE_TIME);
	sample->address = take_if(cursor, type & PERF_SAMPLE_ADDR);
	if (type & PERF_SAMPLE_ID)
		sample->id = take_u64(cursor);
	sample->stream_id = take_if(cursor, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = (uint32_t)take_if(cursor, type & PERF_SAMPLE_CPU);
	sample->period = take_if(cursor, type & PERF_SAMPLE_PERIOD);
}

static void take_lists(struct cursor *cursor, const struct perf_attr *attr,
		       struct perf_sample *sample)
{
	uint64_t type = attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		sample->counts = take_counts(cursor, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->callchain = take_array(cursor, take_u64(cursor), WORD_BYTES);
	if (type & PERF_SAMPLE_RAW)
		sample->raw = take_span(cursor, take_u32(cursor));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		take_branches(cursor, attr->branch_sample_type, sample);
	if (type & PERF_SAMPLE_REGS_USER)
		take_registers(cursor, attr->sample_regs_user, &sample->user_registers);
	if (type & PERF_SAMPLE_STACK_USER)
		sample->user_stack = take_stack(cursor);
}

/* In the order of perf_output_sample(): the comment in the kernel's header has AUX too early. */
static void take_tail(struct cursor *cursor, const struct perf_attr *attr,
		      struct perf_sample *sample)
{
	uint64_t type = attr->sample_type;

	if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
		sample->weight = take_u32(cursor);
		sample->weight2 = take_u16(cursor);
		sample->weight3 = take_u16(cursor);
	} else {
		sample->weight = take_if(cursor, type & PERF_SAMPLE_WEIGHT);
	}
	sample->data_source = take_if(cursor, type & PERF_SAMPLE_DATA_SRC);
	sample->transaction = take_if(cursor, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		take_registers(cursor, attr->sample_regs_intr, &sample->interrupt_registers);
	sample->physical_address = take_if(cursor, type & PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = take_if(cursor, type & PERF_SAMPLE_CGROUP);
	sample->data_page_bytes = take_if(cursor, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_bytes = take_if(cursor, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX)
		sample->aux = take_span(cursor, take_u64(cursor));
}

int perf_sample_parse(struct perf_sample *sample, const struct perf_attr *attr,
		      const struct perf_record *record)
{
	struct cursor cursor = cursor_over(record->body);

	*sample = (struct perf_sample){ .exact_ip = record->misc & PERF_RECORD_MISC_EXACT_IP,
					.cpu_mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK };
	take_head(&cursor, attr->sample_type, sample);
	take_lists(&cursor, attr, sample);
	take_tail(&cursor, attr, sample);
	return cursor.overrun ? -EBADMSG : 0;
}

size_t perf_sample_depth(const struct perf_sample *sample, uint64_t context)
{
	uint64_t current = 0;
	size_t depth = 0;

	for (struct cursor chain = cursor_over(sample->callchain); chain.left;) {
		uint64_t entry = take_u64(&chain);

		if (entry >= PERF_CONTEXT_FIRST)
			current = entry;
		else
			depth += current == context;
	}
	return depth;
}
