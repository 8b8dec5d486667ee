// SPDX-License-Identifier: MIT
/* Which functions, in which tasks, touched a watched word? */
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/base/text_cells.h"
#include "agent/desk/base/wording.h"

#define MOST_ROWS    65536
#define SHOWN_ROWS   12 /* Of each watchpoint. */
#define NAME_COLUMNS 32

/* The hits of one watchpoint in one function, from the tasks of one name. */
struct accessor {
	uint64_t key;
	const struct event_type *watchpoint;
	const struct function *function;
	char task[TASK_NAME_SIZE];
	uint64_t hits, first_ns, last_ns;
	uint64_t last_ip;
	uint32_t last_tid;
};

static void open_watchpoints(struct analysis *analysis)
{
	*(struct keyed_rows *)analysis->state = KEYED_ROWS(struct accessor, MOST_ROWS);
}

/* Returns NULL if there is no room for another. */
static struct accessor *accessor_of(struct keyed_rows *rows, const struct event_item *item,
				    const struct function *function)
{
	const char *task = item->task ? item->task : "";
	uint64_t key = key_of_text(task) ^ (uint64_t)function->number << 32;

	for (;; key++) {
		struct accessor *row = keyed_rows_get(rows, key);

		if (row && !row->watchpoint) {
			row->watchpoint = item->type;
			row->function = function;
			row->first_ns = item->time_ns;
			text_copy(row->task, sizeof(row->task), task);
		}
		if (!row || (row->watchpoint == item->type && row->function == function &&
			     !strcmp(row->task, task)))
			return row;
	}
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct code_place place;
	struct stack_walk walk;
	struct accessor *row;

	if (!item->selected || item->type->attr.type != PERF_TYPE_BREAKPOINT ||
	    !(item->fields & PERF_SAMPLE_IP))
		return;
	walk = symbols_walk(item->symbols, &item->sample);
	row = stack_next(&walk, &place) ? accessor_of(analysis->state, item, place.function) : NULL;
	if (!row)
		return;
	row->hits += MAX(item->sample.period, 1);
	row->last_ns = item->time_ns;
	row->last_ip = item->sample.ip;
	row->last_tid = item->sample.tid;
}

static int by_watchpoint_and_hits(const void *left, const void *right)
{
	const struct accessor *a = left, *b = right;

	if (a->watchpoint != b->watchpoint)
		return a->watchpoint < b->watchpoint ? -1 : 1;
	if (a->hits != b->hits)
		return a->hits < b->hits ? 1 : -1;
	return (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

static void finish(struct analysis *analysis)
{
	struct keyed_rows *rows = analysis->state;

	analysis->context->out_of_memory |= rows->out_of_memory;
	if (rows->count)
		qsort(rows->rows, rows->count, sizeof(struct accessor), by_watchpoint_and_hits);
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct keyed_rows *rows = analysis->state;

	if (rows->overflowed)
		write(to, "Too many functions and tasks hit a watchpoint to list them all");
}

static void write_row(const struct accessor *row, struct writer *out)
{
	write_cell(out, function_label(row->function), NAME_COLUMNS);
	write_cell(out, row->task, TASK_NAME_SIZE);
	write_format(out, " %10" PRIu64 " %13s s %8" PRIu32, row->hits,
		     seconds_text(row->last_ns).text, row->last_tid);
	write_cell(out, row->function->binary->name, 0);
	write_string(out, "\n");
}

/* The rare accessor is often the culprit, so a long list keeps both of its ends. */
static void write_watchpoint(const struct accessor *rows, size_t count, struct writer *out)
{
	write_string(out, "\nWho touched ");
	write_printable(out, rows->watchpoint->name, 0);
	write_format(out, "\n  %-*s  %-*s %10s %15s %8s  BINARY\n", NAME_COLUMNS, "FUNCTION",
		     TASK_NAME_SIZE, "TASK", "HITS", "LAST", "LAST TID");
	for (size_t i = 0; i < count; i++) {
		if (i < SHOWN_ROWS / 2 || count - i <= SHOWN_ROWS / 2)
			write_row(&rows[i], out);
		else if (i == SHOWN_ROWS / 2)
			write_format(out, "  %zu more; --json lists them\n", count - SHOWN_ROWS);
	}
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct keyed_rows *table = analysis->state;
	const struct accessor *rows = table->rows;

	for (size_t first = 0, end = 1; end <= table->count; end++) {
		if (end < table->count && rows[end].watchpoint == rows[first].watchpoint)
			continue;
		write_watchpoint(rows + first, end - first, out);
		first = end;
	}
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct keyed_rows *table = analysis->state;
	const struct accessor *rows = table->rows;

	json_begin_array(json, "watchpoints");
	for (size_t i = 0; i < MIN(table->count, most_rows); i++) {
		json_begin_object(json, NULL);
		json_string(json, "event", rows[i].watchpoint->name);
		json_string(json, "function", rows[i].function->name);
		json_string(json, "binary", rows[i].function->binary->name);
		json_string(json, "task", rows[i].task[0] ? rows[i].task : NULL);
		json_number(json, "hits", rows[i].hits);
		json_number(json, "first_ns", rows[i].first_ns);
		json_number(json, "last_ns", rows[i].last_ns);
		json_number(json, "last_tid", rows[i].last_tid);
		json_hex(json, "last_ip", rows[i].last_ip);
		json_end_object(json);
	}
	json_end_array(json);
}

static void close_watchpoints(struct analysis *analysis)
{
	keyed_rows_free(analysis->state);
}

const struct analysis_row watchpoints_analysis = {
	.state_bytes = sizeof(struct keyed_rows),
	.open = open_watchpoints,
	.take_event = take_event,
	.finish = finish,
	.list_limits = list_limits,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_watchpoints,
};
