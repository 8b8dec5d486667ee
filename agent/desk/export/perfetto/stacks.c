// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/stacks.h"

/* Past this many calls they are all forgotten, and a stack that comes again is told again. */
#define MOST_CALLS ((uint32_t)1 << 21)

enum {
	INTERNED_FUNCTION_NAME = 5,
	INTERNED_FRAME = 6,
	INTERNED_STACK = 7,
	INTERNED_PATH = 17,
	INTERNED_MAPPING = 19,
	ITS_NUMBER = 1, /* In each of those. */
	ITS_TEXT = 2,
	FRAME_NAME = 2,
	FRAME_MAPPING = 3,
	STACK_FRAME = 2,
	MAPPING_PATH = 7,
	SAMPLE_CPU = 1,
	SAMPLE_PID = 2,
	SAMPLE_TID = 3,
	SAMPLE_STACK = 4,
	SAMPLE_MODE = 5,
	SAMPLE_COUNT = 6,
	DEFAULTS_OF_SAMPLES = 12,
	DEFAULT_EVENT = 1,
	EVENT_NAME = 10,
	IN_KERNEL = 1,
	IN_USER = 2,
};

struct known {
	uint64_t key;
	uint64_t number; /* Or 0 if Perfetto has not been told of it. */
};

void stacks_open(struct stacks *stacks, struct timeline *timeline)
{
	stacks->timeline = timeline;
	stacks->binaries = stacks->functions = KEYED_ROWS(struct known, INT32_MAX);
	stacks->calls = KEYED_ROWS(struct known, MOST_CALLS);
}

void stacks_close(struct stacks *stacks)
{
	keyed_rows_free(&stacks->binaries);
	keyed_rows_free(&stacks->functions);
	keyed_rows_free(&stacks->calls);
}

/* Sets the number of a row, which may be NULL. Returns true if Perfetto must now be told of it. */
static bool take_number_of(struct stacks *stacks, struct known *row, uint64_t *number)
{
	bool is_new = !row || !row->number;

	stacks->out_of_memory |= !row;
	*number = is_new ? ++stacks->last_number : row->number;
	if (row)
		row->number = *number;
	return is_new;
}

static size_t begin_interned(struct protobuf *data, uint32_t field, uint64_t number)
{
	size_t mark = protobuf_begin(data, field);

	protobuf_number(data, ITS_NUMBER, number);
	return mark;
}

static void put_words(struct protobuf *data, uint32_t field, uint64_t number, const char *text)
{
	size_t mark = begin_interned(data, field, number);

	protobuf_string(data, ITS_TEXT, text);
	protobuf_end(data, mark);
}

static uint64_t intern_binary(struct stacks *stacks, const struct binary *binary)
{
	struct protobuf *data = &stacks->timeline->packet;
	uint64_t number;
	size_t mark;

	if (!take_number_of(stacks, keyed_rows_get(&stacks->binaries, binary->number), &number))
		return number;
	/* Perfetto puts a slash in front. */
	put_words(data, INTERNED_PATH, number, binary->path + (binary->path[0] == '/'));
	mark = begin_interned(data, INTERNED_MAPPING, number);
	protobuf_number(data, MAPPING_PATH, number);
	protobuf_end(data, mark);
	return number;
}

static uint64_t intern_function(struct stacks *stacks, const struct function *function)
{
	struct protobuf *data = &stacks->timeline->packet;
	uint64_t number, binary;
	size_t mark;

	if (!take_number_of(stacks, keyed_rows_get(&stacks->functions, function->number), &number))
		return number;
	binary = intern_binary(stacks, function->binary);
	put_words(data, INTERNED_FUNCTION_NAME, number, function_label(function));
	mark = begin_interned(data, INTERNED_FRAME, number);
	protobuf_number(data, FRAME_NAME, number);
	protobuf_number(data, FRAME_MAPPING, binary);
	protobuf_end(data, mark);
	return number;
}

/* The calls form a tree, in which the key of each is its caller's place and its function. */
static struct known *find_stack(struct stacks *stacks, size_t depth)
{
	struct known *call = NULL;
	uint64_t caller = 0;

	if (stacks->calls.count > MOST_CALLS - depth) {
		keyed_rows_free(&stacks->calls);
		stacks->calls = KEYED_ROWS(struct known, MOST_CALLS);
	}
	while (depth--) {
		call = keyed_rows_get(&stacks->calls, caller << 32 | stacks->frames[depth]->number);
		if (!call)
			break;
		caller = (uint64_t)(call - (struct known *)stacks->calls.rows) + 1;
	}
	return call;
}

static uint64_t intern_stack(struct stacks *stacks, size_t depth, uint64_t time_ns)
{
	struct protobuf *data;
	uint64_t number;
	size_t mark;

	if (!take_number_of(stacks, find_stack(stacks, depth), &number))
		return number;
	data = packet_begin(stacks->timeline, time_ns, PACKET_INTERNED_DATA);
	for (size_t i = 0; i < depth; i++)
		intern_function(stacks, stacks->frames[i]);
	mark = begin_interned(data, INTERNED_STACK, number);
	while (depth--)
		protobuf_number(data, STACK_FRAME, intern_function(stacks, stacks->frames[depth]));
	protobuf_end(data, mark);
	packet_end(stacks->timeline);
	return number;
}

void stacks_name_event(struct stacks *stacks, const char *name)
{
	struct protobuf *defaults = packet_begin(stacks->timeline, 0, PACKET_DEFAULTS);
	size_t samples = protobuf_begin(defaults, DEFAULTS_OF_SAMPLES);
	size_t event = protobuf_begin(defaults, DEFAULT_EVENT);

	protobuf_string(defaults, EVENT_NAME, name);
	protobuf_end(defaults, event);
	protobuf_end(defaults, samples);
	packet_end(stacks->timeline);
}

void stacks_write_sample(struct stacks *stacks, const struct event_item *item, uint32_t cpu,
			 struct task_ids ids)
{
	struct stack_walk walk = symbols_walk(item->symbols, &item->sample);
	struct timeline *timeline = stacks->timeline;
	struct protobuf *sample;
	struct code_place place;
	size_t depth = 0;
	uint64_t stack;

	while (depth < MOST_FRAMES && stack_next(&walk, &place))
		stacks->frames[depth++] = place.function;
	stack = depth ? intern_stack(stacks, depth, item->time_ns) : 0;
	sample = packet_begin(timeline, item->time_ns, PACKET_PERF_SAMPLE);
	protobuf_number(sample, SAMPLE_CPU, timeline_cpu(timeline, cpu));
	protobuf_number(sample, SAMPLE_PID, timeline_id(timeline, ids.pid));
	protobuf_number(sample, SAMPLE_TID, timeline_id(timeline, ids.tid));
	stacks->counted[cpu] += item->fields & PERF_SAMPLE_PERIOD ? item->sample.period
								  : item->type->attr.sample_period;
	protobuf_number(sample, SAMPLE_COUNT, stacks->counted[cpu]);
	if (depth) {
		protobuf_number(sample, SAMPLE_STACK, stack);
		protobuf_number(sample, SAMPLE_MODE,
				stacks->frames[0]->binary->in_kernel ? IN_KERNEL : IN_USER);
	}
	packet_end(timeline);
}
