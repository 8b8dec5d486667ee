// SPDX-License-Identifier: MIT
/*
 * pprof's profile.proto, without gzip. Its lists may be mixed in any order, so each string, mapping
 * and function is written just before its first use. A function has one location, with its id.
 */
#include "agent/base/output_file.h"
#include "agent/desk/base/protobuf.h"
#include "agent/desk/export/profile/profile_export.h"
#include "proto/base/text.h"

enum profile_field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DURATION = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
};

enum inner_field {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	SAMPLE_LABEL = 3,
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID = 6,
	MAPPING_HAS_FUNCTIONS = 7,
	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
};

struct written {
	uint64_t number;
	uint64_t id; /* Of a mapping or a location, or the index of a task's name. */
};

struct pprof {
	struct protobuf message;
	uint64_t strings, task_key;
	struct keyed_rows tasks, binaries, functions;
};

/* Returns its index. No nested message may be open. */
static uint64_t put_string_entry(struct pprof *pprof, const char *text)
{
	protobuf_string(&pprof->message, PROFILE_STRING, text);
	return pprof->strings++;
}

/* A ValueType, a Label and a Function each have just two numbers, in the fields 1 and 2. */
static void put_pair(struct protobuf *message, uint32_t field, uint64_t first, uint64_t second)
{
	size_t mark = protobuf_begin(message, field);

	protobuf_number(message, 1, first);
	protobuf_number(message, 2, second);
	protobuf_end(message, mark);
}

static void put_value_type(struct pprof *pprof, uint32_t field, const char *type, const char *unit)
{
	uint64_t type_index = put_string_entry(pprof, type);

	put_pair(&pprof->message, field, type_index, put_string_entry(pprof, unit));
}

static void put_head(struct pprof *pprof, const struct event_decoder *decoder,
		     const struct profiled_event *event)
{
	const char *unit = event_is_clock(event->type) ? "nanoseconds" : "count";
	const char *type = event_is_clock(event->type) ? "cpu" : event->type->name;
	struct range time_ns = decoder->selection->time_ns;
	uint64_t end_ns = event_decoder_end_ns(decoder);
	uint64_t first_ns = MIN(event_decoder_first_ns(decoder), end_ns);

	put_string_entry(pprof, "");
	pprof->task_key = put_string_entry(pprof, "task");
	put_value_type(pprof, PROFILE_SAMPLE_TYPE, "samples", "count");
	put_value_type(pprof, PROFILE_SAMPLE_TYPE, type, unit);
	put_value_type(pprof, PROFILE_PERIOD_TYPE, type, unit);
	protobuf_number(&pprof->message, PROFILE_PERIOD,
			event->total.period / event->total.samples);
	protobuf_number(&pprof->message, PROFILE_DURATION,
			(time_ns.given ? MIN(time_ns.last, end_ns) : end_ns) - first_ns);
	if (decoder->wall_ns)
		protobuf_number(&pprof->message, PROFILE_TIME,
				decoder->wall_ns + decoder->start_ns - decoder->wall_at_ns +
					first_ns);
}

static uint64_t mapping_of(struct pprof *pprof, const struct binary *binary)
{
	struct written *row = keyed_rows_get(&pprof->binaries, binary->number);
	struct protobuf *message = &pprof->message;
	char id[2 * PERF_BUILD_ID_BYTES + 1] = "";
	uint64_t path_index, id_index;
	size_t mark;

	if (!row || row->id)
		return row ? row->id : 0;
	row->id = pprof->binaries.count;
	hex_text(id, (struct span){ binary->id.bytes, binary->id.size });
	path_index = put_string_entry(pprof, binary->path);
	id_index = put_string_entry(pprof, id);
	mark = protobuf_begin(message, PROFILE_MAPPING);
	protobuf_number(message, MAPPING_ID, row->id);
	protobuf_number(message, MAPPING_FILE, path_index);
	protobuf_number(message, MAPPING_BUILD_ID, id_index);
	protobuf_number(message, MAPPING_HAS_FUNCTIONS, true);
	protobuf_end(message, mark);
	return row->id;
}

static uint64_t location_of(struct pprof *pprof, const struct function *function)
{
	struct written *row = keyed_rows_get(&pprof->functions, function->number);
	struct protobuf *message = &pprof->message;
	size_t mark, line_mark;
	uint64_t mapping;

	if (!row || row->id)
		return row ? row->id : 0;
	row->id = pprof->functions.count;
	mapping = mapping_of(pprof, function->binary);
	put_pair(message, PROFILE_FUNCTION, row->id,
		 put_string_entry(pprof, function_label(function)));
	mark = protobuf_begin(message, PROFILE_LOCATION);
	protobuf_number(message, LOCATION_ID, row->id);
	protobuf_number(message, LOCATION_MAPPING, mapping);
	line_mark = protobuf_begin(message, LOCATION_LINE);
	protobuf_number(message, LINE_FUNCTION, row->id);
	protobuf_end(message, line_mark);
	protobuf_end(message, mark);
	return row->id;
}

static void put_sample(struct pprof *pprof, const struct call_stack *stack)
{
	struct written *task = keyed_rows_get(&pprof->tasks, stack->task_number);
	struct protobuf *message = &pprof->message;
	size_t mark, list_mark;

	if (!task)
		return;
	if (!task->id)
		task->id = put_string_entry(pprof, stack->task);
	/* New locations cannot be written within the sample. */
	for (size_t i = 0; i < stack->depth; i++)
		location_of(pprof, stack->frames[i]);
	mark = protobuf_begin(message, PROFILE_SAMPLE);
	list_mark = protobuf_begin(message, SAMPLE_LOCATIONS);
	for (size_t i = 0; i < stack->depth; i++)
		protobuf_varint(message, location_of(pprof, stack->frames[i]));
	protobuf_end(message, list_mark);
	protobuf_number(message, SAMPLE_VALUES, stack->weight.samples);
	protobuf_number(message, SAMPLE_VALUES, stack->weight.period);
	put_pair(message, SAMPLE_LABEL, pprof->task_key, task->id);
	protobuf_end(message, mark);
}

static bool write_pprof(struct call_tree *tree, const struct profiled_event *event,
			struct writer *out)
{
	const struct keyed_rows empty = KEYED_ROWS(struct written, tree->nodes.count);
	struct pprof pprof = { .tasks = empty, .binaries = empty, .functions = empty };
	const struct call_stack *stack;
	bool out_of_memory;

	put_head(&pprof, tree->decoder, event);
	for (uint32_t next = 0; (stack = call_tree_next_stack(tree, event, &next));) {
		put_sample(&pprof, stack);
		protobuf_flush(&pprof.message, out);
	}
	out_of_memory = pprof.message.out_of_memory || pprof.tasks.out_of_memory ||
			pprof.binaries.out_of_memory || pprof.functions.out_of_memory;
	protobuf_free(&pprof.message);
	keyed_rows_free(&pprof.tasks);
	keyed_rows_free(&pprof.binaries);
	keyed_rows_free(&pprof.functions);
	return !out_of_memory;
}

static enum status export_pprof(struct reader *reader, const struct export_target *target)
{
	return export_profile(reader, target, write_pprof);
}

const struct export_row pprof_export = {
	.name = "pprof",
	.flags = OUTPUT_BINARY,
	.write = export_pprof,
};
