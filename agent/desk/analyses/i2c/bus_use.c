// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/i2c/bus_use.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT_TASKS  4
#define BUS_COLUMNS 10

struct bus {
	uint64_t number;
	uint32_t controller;
	uint64_t transactions, mux_switches, faults, busy_ns;
};

bool bus_use_init(struct bus_use *use, const struct i2c_tree *tree)
{
	use->tree = tree;
	use->buses = KEYED_ROWS(struct bus, BUS_USE_MOST_BUSES);
	return tally_init(&use->tasks, BUS_USE_MOST_TASKS);
}

void bus_use_free(struct bus_use *use)
{
	keyed_rows_free(&use->buses);
	tally_free(&use->tasks);
}

static struct short_text bus_text(uint64_t number)
{
	struct short_text name;

	snprintf(name.text, sizeof(name.text), "i2c-%" PRIu32, (uint32_t)number);
	return name;
}

static void count_on(struct bus_use *use, uint32_t number, uint32_t controller,
		     const struct i2c_transaction *transaction)
{
	const char *name = transaction->start.task ? transaction->start.task : "-";
	struct bus *bus = keyed_rows_get(&use->buses, number);
	struct tally_row *task;

	if (!bus)
		return;
	/* Without a tree, a transaction that was cut short does not show its controller. */
	if (!bus->transactions++ || controller != number)
		bus->controller = controller;
	bus->mux_switches += transaction->is_mux_switch;
	bus->busy_ns += transaction->wire_ns;
	task = tally_row(&use->tasks, bus_text(number).text, name);
	task->count += transaction->wire_ns;
	use->task_transactions[task->index]++;
}

void bus_use_take(struct bus_use *use, const struct i2c_transaction *transaction)
{
	uint32_t controller = i2c_tree_root(use->tree, transaction->root_bus);

	if (!transaction->selected || transaction->is_stopped_by_mux)
		return;
	use->transactions++;
	count_on(use, controller, controller, transaction);
	if (transaction->bus != controller)
		count_on(use, transaction->bus, controller, transaction);
}

void bus_use_count_fault(struct bus_use *use, const struct i2c_transaction *transaction)
{
	struct bus *bus = keyed_rows_find(&use->buses, transaction->bus);
	struct bus *controller =
		keyed_rows_find(&use->buses, i2c_tree_root(use->tree, transaction->root_bus));

	if (bus)
		bus->faults++;
	if (controller && controller != bus)
		controller->faults++;
}

static bool is_channel(const struct bus *bus)
{
	return bus->controller != bus->number;
}

static int channels_after_controller(const void *left, const void *right)
{
	const struct bus *a = left, *b = right;

	if (a->controller != b->controller)
		return a->controller > b->controller ? 1 : -1;
	if (is_channel(a) != is_channel(b))
		return is_channel(a) ? 1 : -1;
	return (a->number > b->number) - (a->number < b->number);
}

void bus_use_finish(struct bus_use *use)
{
	if (use->buses.count)
		qsort(use->buses.rows, use->buses.count, sizeof(struct bus),
		      channels_after_controller);
	tally_sort(&use->tasks);
}

/* Steps through a bus's tasks, the busiest first. Start with NULL. */
static const struct tally_row *next_task(const struct bus_use *use, const struct bus *bus,
					 const struct tally_row *task)
{
	struct short_text name = bus_text(bus->number);

	for (task = task ? task + 1 : use->tasks.rows; task < use->tasks.rows + use->tasks.count;
	     task++)
		if (!strcmp(task->group, name.text))
			return task;
	return NULL;
}

static void write_tasks(const struct bus_use *use, const struct bus *bus, struct writer *out)
{
	const struct tally_row *task = NULL;
	size_t count = 0;

	while ((task = next_task(use, bus, task))) {
		if (++count > TEXT_TASKS)
			continue;
		write_string(out, count > 1 ? ", " : "  ");
		write_printable(out, task->name, 0);
		write_format(out, " %s", duration_text(task->count).text);
	}
	if (count > TEXT_TASKS)
		write_format(out, " and %zu more", count - TEXT_TASKS);
	write_string(out, "\n");
}

void bus_use_write_text(const struct bus_use *use, uint64_t span_ns, struct writer *out)
{
	const struct bus *bus = use->buses.rows;

	if (use->buses.count)
		write_format(out,
			     "\nI2C buses\n  %-*s TRANSACTIONS  FAILED       BUSY   SHARE  TASKS\n",
			     BUS_COLUMNS, "BUS");
	for (size_t i = 0; i < use->buses.count; i++, bus++) {
		int indent = is_channel(bus) ? 2 : 0;

		write_format(out, "  %*s%-*s %12" PRIu64 " %7" PRIu64 " %10s %6s%%", indent, "",
			     BUS_COLUMNS - indent, bus_text(bus->number).text, bus->transactions,
			     bus->faults, duration_text(bus->busy_ns).text,
			     ratio_text(100 * MIN(bus->busy_ns, span_ns), MAX(span_ns, 1)).text);
		write_tasks(use, bus, out);
	}
}

static void write_tasks_json(const struct bus_use *use, const struct bus *bus, struct json *json,
			     size_t most_rows)
{
	const struct tally_row *task = NULL;

	json_begin_array(json, "tasks");
	while (most_rows-- && (task = next_task(use, bus, task))) {
		json_begin_object(json, NULL);
		json_string(json, "task", task->name);
		json_number(json, "transactions", use->task_transactions[task->index]);
		json_number(json, "busy_ns", task->count);
		json_end_object(json);
	}
	json_end_array(json);
}

void bus_use_write_json(const struct bus_use *use, uint64_t span_ns, struct json *json,
			size_t most_rows)
{
	const struct bus *bus = use->buses.rows;

	json_number(json, "i2c_transactions", use->transactions);
	json_begin_array(json, "i2c_buses");
	for (size_t i = 0; i < MIN(use->buses.count, most_rows); i++, bus++) {
		const struct i2c_tree_bus *known = i2c_tree_bus(use->tree, (uint32_t)bus->number);

		json_begin_object(json, NULL);
		json_number(json, "bus", bus->number);
		json_string(json, "name", known ? known->name : NULL);
		json_number_or_null(json, "controller", bus->controller, is_channel(bus));
		json_number(json, "transactions", bus->transactions);
		json_number(json, "mux_switches", bus->mux_switches);
		json_number(json, "failed", bus->faults);
		json_number(json, "busy_ns", bus->busy_ns);
		json_real(json, "busy_share",
			  (double)MIN(bus->busy_ns, span_ns) / (double)MAX(span_ns, 1));
		write_tasks_json(use, bus, json, most_rows);
		json_end_object(json);
	}
	json_end_array(json);
}
