// SPDX-License-Identifier: MIT
/* How long did each probed function take, and which of its calls were the slowest? */
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/probes/call_pairing.h"
#include "agent/desk/base/text_cells.h"
#include "agent/desk/base/wording.h"

#define MOST_FUNCTIONS 1024
#define KEPT_CALLS     10 /* Of each function: the slowest, and the oldest that are open. */
#define SHOWN_CALLS    5
#define NAME_COLUMNS   28

struct call_list {
	size_t count;
	struct call calls[KEPT_CALLS];
};

struct probed_function {
	const struct event_type *entry_type;
	struct distribution latency;
	uint64_t total_ns, open, unpaired;
	struct call_list slowest, oldest_open;
};

struct calls {
	struct probed_function *functions;
	size_t function_count;
	uint32_t *function_of; /* For each type of event, its function's index plus one, or 0. */
	uint64_t untimed_functions;
	struct call_pairing pairing;
};

static const char *name_of(const struct probed_function *function)
{
	return function->entry_type->probe.target;
}

static bool comes_before(const struct call *call, const struct call *other)
{
	return call->outcome == CALL_OPEN ? call->time_ns < other->time_ns
					  : call->duration_ns > other->duration_ns;
}

static void keep_call(struct call_list *list, const struct call *call)
{
	size_t at = list->count;

	while (at && comes_before(call, &list->calls[at - 1]))
		at--;
	if (at == KEPT_CALLS)
		return;
	list->count = MIN(list->count + 1, KEPT_CALLS);
	memmove(&list->calls[at + 1], &list->calls[at], (list->count - at - 1) * sizeof(*call));
	list->calls[at] = *call;
}

static void take_call(void *opaque, const struct call *call)
{
	struct analysis *analysis = opaque;
	struct calls *calls = analysis->state;
	struct probed_function *function = &calls->functions[call->function];

	if (!call->selected)
		return;
	if (call->outcome == CALL_UNPAIRED) {
		function->unpaired++;
	} else if (call->outcome == CALL_OPEN) {
		function->open++;
		keep_call(&function->oldest_open, call);
	} else {
		analysis->context->out_of_memory |=
			!distribution_add(&function->latency, call->duration_ns);
		function->total_ns += call->duration_ns;
		keep_call(&function->slowest, call);
		for_each_analysis(each, analysis->context, take_returned_call)
			each->row->take_returned_call(each, call);
	}
}

/* With only some of the hits, an entry would be paired with a later call's return. */
static bool can_be_paired(const struct event_type *type)
{
	return type->probe.target && !event_skips_hits(type) &&
	       type->attr.sample_type & PERF_SAMPLE_TID;
}

/* The first is taken, since a trigger on the same probe comes later and only repeats its hits. */
static const struct event_type *find_probe(const struct event_decoder *events,
					   const struct probe *like, bool is_return)
{
	for (const struct event_type *type = events->types;
	     type < events->types + events->type_count; type++)
		if (can_be_paired(type) && type->probe.is_return == is_return &&
		    type->probe.in_kernel == like->in_kernel &&
		    !strcmp(type->probe.target, like->target))
			return type;
	return NULL;
}

static void add_function(struct calls *calls, const struct event_decoder *events,
			 const struct event_type *entry)
{
	const struct event_type *exit = find_probe(events, &entry->probe, true);

	if (find_probe(events, &entry->probe, false) != entry)
		return;
	calls->untimed_functions += !exit && entry->selected;
	if (!exit || !(entry->selected || exit->selected))
		return;
	calls->functions[calls->function_count++].entry_type = entry;
	calls->function_of[entry - events->types] = (uint32_t)calls->function_count;
	calls->function_of[exit - events->types] = (uint32_t)calls->function_count;
}

static void open_calls(struct analysis *analysis)
{
	const struct event_decoder *events = analysis->context->events;
	struct calls *calls = analysis->state;
	size_t entries = 0;

	calls->pairing = call_pairing_for(take_call, analysis);
	calls->functions =
		calloc(MIN(events->type_count, MOST_FUNCTIONS), sizeof(*calls->functions));
	calls->function_of = calloc(events->type_count, sizeof(*calls->function_of));
	if (!calls->functions || !calls->function_of) {
		analysis->context->out_of_memory = true;
		return;
	}
	/* A slice of some CPUs could pair one call's entry with another's return. */
	if (events->slice.flags & SLICE_SOME_HITS)
		return;
	for (size_t i = 0; i < events->type_count; i++) {
		if (!can_be_paired(&events->types[i]) || events->types[i].probe.is_return)
			continue;
		if (entries++ < MOST_FUNCTIONS)
			add_function(calls, events, &events->types[i]);
		else
			calls->pairing.overflowed = true;
	}
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct calls *calls = analysis->state;
	uint32_t number =
		item->kind == ITEM_SAMPLE && item->fields
			? calls->function_of[item->type - analysis->context->events->types]
			: 0;

	if (number)
		call_pairing_take_hit(&calls->pairing, number - 1, item);
	else if (item->kind == ITEM_LOSS)
		call_pairing_take_loss(&calls->pairing, item);
}

static int by_total_time(const void *left, const void *right)
{
	const struct probed_function *a = left, *b = right;

	if (a->total_ns != b->total_ns)
		return a->total_ns < b->total_ns ? 1 : -1;
	return strcmp(name_of(a), name_of(b));
}

static void finish(struct analysis *analysis)
{
	struct calls *calls = analysis->state;

	/* A call that is open where a slice was cut may have returned a moment later. */
	if (analysis->context->events->slice.flags & SLICE_ENDS_EARLY)
		call_pairing_take_loss(&calls->pairing, &(struct event_item){ .kind = ITEM_LOSS });
	call_pairing_finish(&calls->pairing);
	analysis->context->out_of_memory |= calls->pairing.out_of_memory;
	qsort(calls->functions, calls->function_count, sizeof(*calls->functions), by_total_time);
}

static void list_not_seen(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct calls *calls = analysis->state;

	list_count(write, to, "Probed functions whose calls are not timed",
		   calls->untimed_functions, ". Add a kretprobe or a uretprobe to each.");
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct calls *calls = analysis->state;

	if (calls->pairing.overflowed)
		write(to, "There were too many probes, threads or open calls to pair them all");
}

static void write_call(const struct call *call, struct writer *out)
{
	char arguments[CALL_TEXT_SIZE];

	call_arguments_text(call, arguments);
	write_format(out, "  %9s %13s s",
		     call->outcome == CALL_OPEN ? "no return"
						: duration_text(call->duration_ns).text,
		     seconds_text(call->time_ns).text);
	write_cell(out, call->task, TASK_NAME_SIZE);
	write_format(out, " %7" PRIu32, call->tid);
	write_cell(out, call_result_text(call).text, strlen("RETURNED"));
	write_cell(out, arguments, 0);
	write_string(out, "\n");
}

static void write_calls(const struct probed_function *function, struct writer *out)
{
	if (!function->slowest.count && !function->oldest_open.count)
		return;
	write_string(out, "\nSlowest calls of ");
	write_printable(out, name_of(function), 0);
	write_format(out, "\n  %9s %15s  %-*s %7s  RETURNED  ARGUMENT REGISTERS\n", "TOOK", "TIME",
		     TASK_NAME_SIZE, "TASK", "TID");
	for (size_t i = 0; i < MIN(function->slowest.count, SHOWN_CALLS); i++)
		write_call(&function->slowest.calls[i], out);
	for (size_t i = 0; i < MIN(function->oldest_open.count, SHOWN_CALLS); i++)
		write_call(&function->oldest_open.calls[i], out);
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	struct calls *calls = analysis->state;
	size_t columns = NAME_COLUMNS;

	if (!calls->function_count)
		return;
	for (size_t i = 0; i < calls->function_count; i++)
		columns = MAX(columns, strlen(name_of(&calls->functions[i])));
	write_format(out, "\nFunction latency\n  %-*s %9s %6s %8s %9s" PERCENTILE_HEADINGS,
		     (int)columns, "FUNCTION", "CALLS", "OPEN", "UNPAIRED", "TOTAL");
	for (size_t i = 0; i < calls->function_count; i++) {
		struct probed_function *function = &calls->functions[i];

		write_cell(out, name_of(function), columns);
		write_format(out, " %9" PRIu64 " %6" PRIu64 " %8" PRIu64 " %9s",
			     function->latency.count, function->open, function->unpaired,
			     duration_text(function->total_ns).text);
		write_percentiles(out, &function->latency, true);
	}
	for (size_t i = 0; i < calls->function_count; i++)
		write_calls(&calls->functions[i], out);
}

static void write_list_json(const struct call_list *list, const char *key, struct json *json)
{
	json_begin_array(json, key);
	for (const struct call *call = list->calls; call < list->calls + list->count; call++) {
		char arguments[CALL_TEXT_SIZE];

		json_begin_object(json, NULL);
		json_number(json, "time_ns", call->time_ns);
		json_number_or_null(json, "duration_ns", call->duration_ns,
				    call->outcome == CALL_RETURNED);
		json_string(json, "task", call->task[0] ? call->task : NULL);
		json_number(json, "tid", call->tid);
		json_begin_array(json, "args");
		for (size_t i = 0; i < call->entry.count; i++)
			json_hex(json, NULL, call->entry.values[i]);
		json_end_array(json);
		if (call->has_result)
			json_hex(json, "ret", call->result);
		else
			json_string(json, "ret", NULL);
		call_arguments_text(call, arguments);
		json_string(json, "args_text", arguments);
		json_string(json, "ret_text",
			    call->has_result ? call_result_text(call).text : NULL);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	struct calls *calls = analysis->state;

	json_begin_array(json, "calls");
	for (size_t i = 0; i < MIN(calls->function_count, most_rows); i++) {
		struct probed_function *function = &calls->functions[i];

		json_begin_object(json, NULL);
		json_string(json, "name", name_of(function));
		json_bool(json, "in_kernel", function->entry_type->probe.in_kernel);
		json_number(json, "calls", function->latency.count);
		json_number(json, "open", function->open);
		json_number(json, "unpaired", function->unpaired);
		json_number(json, "total_ns", function->total_ns);
		distribution_write_json(&function->latency, json, "latency_ns");
		write_list_json(&function->slowest, "slowest", json);
		write_list_json(&function->oldest_open, "oldest_open", json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void close_calls(struct analysis *analysis)
{
	struct calls *calls = analysis->state;

	for (size_t i = 0; i < calls->function_count; i++)
		distribution_free(&calls->functions[i].latency);
	free(calls->functions);
	free(calls->function_of);
	call_pairing_free(&calls->pairing);
}

const struct analysis_row calls_analysis = {
	.state_bytes = sizeof(struct calls),
	.open = open_calls,
	.take_event = take_event,
	.finish = finish,
	.list_not_seen = list_not_seen,
	.list_limits = list_limits,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_calls,
};
