// SPDX-License-Identifier: MIT
#include "agent/desk/export/event_dump.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/base/wording.h"
#include "agent/desk/bus/i2c_joiner.h"
#include "agent/desk/bus/i2c_line.h"
#include "agent/desk/bus/pmbus_devices.h"
#include "agent/desk/decode/event_decoder.h"
#include "agent/desk/decode/event_details.h"
#include "proto/base/digits.h"

#define SECONDS_COLUMNS	  5
#define FRACTION_DIGITS	  9
#define CPU_COLUMNS	  4
#define PID_COLUMNS	  7
#define MOST_NAME_COLUMNS 40
#define WALL_COLUMNS	  (sizeof("2026-03-02 04:11:09.000000Z") - 1)
#define NUMBERS_BYTES	  64

struct event_dump {
	struct writer *out;
	size_t name_columns;
	bool has_wall_time;	   /* Each line starts with it. */
	struct i2c_joiner *joiner; /* Only with --pretty. */
	struct i2c_tree tree;
	struct pmbus_devices pmbus;
	struct event_details details;
	struct event_decoder decoder;
};

static char *spell_dash(char *at, size_t columns)
{
	return spell_text(spell_padding(at, at + columns - 1), "-");
}

static char *spell_time(char *at, const struct event_item *item)
{
	char *point;

	if (!item->has_time)
		return spell_dash(at, SECONDS_COLUMNS + 1 + FRACTION_DIGITS);
	/*
	 * The fraction is written with a leading 1 to keep its zeros. The point then replaces that
	 * 1.
	 */
	point = spell_decimal(at, item->time_ns / NS_PER_S, SECONDS_COLUMNS);
	at = spell_decimal(point, NS_PER_S + item->time_ns % NS_PER_S, 0);
	*point = '.';
	return at;
}

/* The kernel reports an id of all ones for a CPU or a task that it cannot name. */
static char *spell_id(char *at, uint32_t id, bool present, size_t columns)
{
	return present && id != UINT32_MAX ? spell_decimal(at, id, columns)
					   : spell_dash(at, columns);
}

static void write_columns(struct event_dump *dump, const struct event_item *item, const char *name)
{
	bool has_task = item->fields & PERF_SAMPLE_TID;
	struct writer *out = dump->out;
	char *at = spell_time(writer_reserve(out, NUMBERS_BYTES), item), *slash;

	at = spell_id(spell_text(at, " "), item->sample.cpu, item->fields & PERF_SAMPLE_CPU,
		      CPU_COLUMNS);
	writer_advance(out, spell_text(at, " "));
	write_column(out, item->task ? item->task : "-", TASK_NAME_SIZE);
	slash = spell_id(writer_reserve(out, NUMBERS_BYTES), item->sample.pid, has_task,
			 PID_COLUMNS);
	at = spell_id(spell_text(slash, "/"), item->sample.tid, has_task, 1);
	writer_advance(out, spell_text(spell_padding(at, slash + 1 + PID_COLUMNS), " "));
	write_column(out, name, dump->name_columns);
}

static void write_event(struct event_dump *dump, const struct event_item *item)
{
	write_columns(dump, item, item->type->name);
	event_details_write_text(&dump->details, item);
}

static void write_mark(struct writer *out, const struct event_item *item)
{
	const struct note *note = &item->piece->note;
	const struct gap *gap = &item->piece->gap;

	writer_advance(out, spell_time(writer_reserve(out, NUMBERS_BYTES), item));
	if (item->kind == ITEM_GAP) {
		write_format(out, " --- gap: %s, ", gap_cause_name(gap->cause));
		if (gap_has_source(gap)) {
			write_printable(out, item->text, 0);
			write_string(out, ", ");
		}
		write_gap_size(gap, out);
		return;
	}
	write_format(out, " --- %s", note_kind_name(note->kind));
	if (note->kind == NOTE_SKIPPED)
		write_format(out, ": %" PRIu64, note->value);
	write_string(out, item->text[0] ? ": " : "");
	write_printable(out, item->text, 0);
}

static void write_wall_time(struct writer *out, const struct event_item *item)
{
	if (item->wall_ns)
		write_format(out, "%s.%06" PRIu64 "Z", wall_text(item->wall_ns).text,
			     item->wall_ns % NS_PER_S / NS_PER_US);
	else
		write_column(out, "-", WALL_COLUMNS);
}

static void write_stack(struct writer *out, const struct event_item *item)
{
	struct stack_walk walk = symbols_walk(item->symbols, &item->sample);
	struct code_place place;

	while (stack_next(&walk, &place)) {
		write_string(out, "\t");
		write_place(out, place);
		write_string(out, "\n");
	}
}

/* Its line bears the time of its end, so that the lines stay in order of time. */
static void write_transaction(void *context, const struct i2c_transaction *transaction)
{
	struct event_item end = transaction->start;
	struct event_dump *dump = context;
	struct pmbus_access access;
	bool is_pmbus = pmbus_devices_take(&dump->pmbus, transaction, &access);

	if (!transaction->selected || !transaction->has_start)
		return;
	end.wall_ns += end.wall_ns ? transaction->end_ns - end.time_ns : 0;
	end.time_ns = transaction->end_ns;
	if (dump->has_wall_time)
		write_wall_time(dump->out, &end);
	write_columns(dump, &end, "i2c");
	write_string(dump->out, " ");
	i2c_line_write(dump->out, &dump->tree, transaction, is_pmbus ? &access : NULL);
	write_string(dump->out, "\n");
}

static void write_line(void *context, const struct event_item *item)
{
	struct event_dump *dump = context;

	pmbus_devices_take_item(&dump->pmbus, item);
	/* An event with a stack keeps its own line, for the stack to follow. */
	if (dump->joiner && i2c_joiner_take(dump->joiner, item) && !item->sample.callchain.bytes)
		return;
	if (dump->out->error || !(item->selected || item->piece))
		return;
	if (dump->has_wall_time)
		write_wall_time(dump->out, item);
	if (item->piece)
		write_mark(dump->out, item);
	else
		write_event(dump, item);
	write_string(dump->out, "\n");
	if (dump->details.is_pretty && item->sample.callchain.bytes)
		write_stack(dump->out, item);
}

static void write_count(void *context, const struct count *count)
{
	struct event_item moment = { .has_time = true,
				     .time_ns = count->time_ns,
				     .wall_ns = count->wall_ns,
				     .fields = PERF_SAMPLE_CPU,
				     .sample.cpu = count->cpu };
	const struct counter *counter = count->counter;
	struct event_dump *dump = context;
	struct writer *out = dump->out;

	if (dump->has_wall_time)
		write_wall_time(out, &moment);
	write_columns(dump, &moment, counter->entry.name);
	write_format(out, " %s=%s", counter->is_level ? "level" : "count",
		     count_is_known(count->raw)
			     ? count_value_text(count_value(counter, count->raw)).text
			     : "?");
	write_string(out, counter->entry.unit[0] ? " unit=" : "");
	write_printable(out, counter->entry.unit, 0);
	write_format(out, " interval_ns=%" PRIu64, count->time_ns - count->since_ns);
	if (count_is_estimate(count->raw))
		write_format(out, " counted=%s", count_share_text(count->raw).text);
	write_string(out, "\n");
}

enum status event_dump_open(struct event_dump **opened, const struct capture *capture,
			    const struct selection *selection, bool is_pretty, struct writer *out)
{
	struct event_dump *dump = calloc(1, sizeof(*dump));

	*opened = dump;
	if (!dump)
		return fail("out of memory");
	dump->out = dump->details.out = out;
	dump->details.is_pretty = is_pretty;
	dump->details.registers = register_set_of(capture->identity.arch);
	if (event_decoder_open(&dump->decoder, capture, selection, write_line, dump))
		return STATUS_FAILED;
	if (is_pretty) {
		dump->joiner = i2c_joiner_open(&dump->decoder, write_transaction, dump);
		if (!dump->joiner)
			return fail("out of memory");
		if (i2c_tree_load(&dump->tree, capture) ||
		    pmbus_devices_init(&dump->pmbus, &dump->tree, selection))
			return STATUS_FAILED;
	}
	for (size_t i = 0; i < capture->events.event_count; i++) {
		const struct event_type *type = &dump->decoder.types[i];

		if (type->selected && !event_is_dummy(&type->attr) &&
		    !capture->events.events[i].trace_kind)
			dump->name_columns = MAX(dump->name_columns, strlen(type->name));
	}
	for (size_t i = 0; i < dump->decoder.counters.count; i++) {
		const struct counter *counter = &dump->decoder.counters.counters[i];

		if (counter->selected)
			dump->name_columns = MAX(dump->name_columns, strlen(counter->entry.name));
	}
	dump->decoder.handle_count = write_count;
	dump->has_wall_time = is_pretty && dump->decoder.wall_ns;
	dump->name_columns = MIN(dump->name_columns, MOST_NAME_COLUMNS);
	return STATUS_OK;
}

void event_dump_take(struct event_dump *dump, const struct piece *piece)
{
	event_decoder_take(&dump->decoder, piece);
}

void event_dump_flush(struct event_dump *dump)
{
	event_decoder_flush(&dump->decoder);
}

void event_dump_finish(struct event_dump *dump)
{
	if (dump->joiner)
		i2c_joiner_flush(dump->joiner);
	if (!dump->out->error)
		pmbus_devices_warn(&dump->pmbus);
}

void event_dump_close(struct event_dump *dump)
{
	if (!dump)
		return;
	if (!dump->out->error)
		event_decoder_warn(&dump->decoder);
	pmbus_devices_free(&dump->pmbus);
	i2c_tree_free(&dump->tree);
	i2c_joiner_close(dump->joiner);
	event_decoder_close(&dump->decoder);
	free(dump);
}
