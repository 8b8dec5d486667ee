// SPDX-License-Identifier: MIT
/*
 * Which I2C devices failed, and who kept the buses busy? It also joins the transactions for the
 * other analyses, so a board lists it ahead of those, and of the requests.
 */
#include "agent/desk/analyses/i2c/bus_use.h"
#include "agent/desk/analyses/i2c/device_faults.h"
#include "agent/desk/analyses/i2c/scans.h"
#include "agent/desk/analyses/requests/requests.h"
#include "agent/desk/bus/i2c_joiner.h"

struct buses {
	struct i2c_tree tree;
	struct i2c_joiner *joiner;
	struct scans scans;
	struct device_faults faults;
	struct bus_use use;
};

static void judge(void *opaque, const struct i2c_transaction *transaction)
{
	struct analysis *analysis = opaque;
	struct buses *buses = analysis->state;

	if (device_faults_take(&buses->faults, transaction))
		bus_use_count_fault(&buses->use, transaction);
	requests_count_transaction(analysis->context, transaction);
}

static void take_joined(void *opaque, const struct i2c_transaction *transaction)
{
	struct analysis *analysis = opaque;
	struct buses *buses = analysis->state;

	bus_use_take(&buses->use, transaction);
	scans_take(&buses->scans, transaction);
	for_each_analysis(each, analysis->context, take_transaction)
		each->row->take_transaction(each, transaction);
}

static void open_buses(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct buses *buses = analysis->state;

	buses->joiner = i2c_joiner_open(context->events, take_joined, analysis);
	buses->scans.handle = judge;
	buses->scans.context = analysis;
	device_faults_init(&buses->faults, &context->findings, &buses->tree);
	context->out_of_memory |= !buses->joiner || !bus_use_init(&buses->use, &buses->tree) ||
				  i2c_tree_load(&buses->tree, context->capture);
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct buses *buses = analysis->state;

	i2c_joiner_take(buses->joiner, item);
	if (item->kind == ITEM_LOSS)
		scans_flush(&buses->scans);
}

static void finish(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct buses *buses = analysis->state;

	i2c_joiner_flush(buses->joiner);
	scans_flush(&buses->scans);
	device_faults_finish(&buses->faults);
	bus_use_finish(&buses->use);
	context->table_overflowed |= tally_overflowed(&buses->use.tasks);
	context->out_of_memory |=
		buses->use.buses.out_of_memory || buses->faults.devices.out_of_memory;
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct buses *buses = analysis->state;

	list_count(write, to, "I2C scans that are not listed", buses->scans.unlisted, "");
	if (buses->use.buses.overflowed)
		write(to, "There are too many I2C buses, and the table leaves out the later ones");
	if (buses->faults.devices.overflowed)
		write(to, "There are too many I2C devices to tell of each if it stopped answering");
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct buses *buses = analysis->state;

	bus_use_write_text(&buses->use, analysis->context->span_ns, out);
	scans_write_text(&buses->scans, out);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct buses *buses = analysis->state;

	bus_use_write_json(&buses->use, analysis->context->span_ns, json, most_rows);
	scans_write_json(&buses->scans, json, most_rows);
}

static void close_buses(struct analysis *analysis)
{
	struct buses *buses = analysis->state;

	i2c_joiner_close(buses->joiner);
	device_faults_free(&buses->faults);
	bus_use_free(&buses->use);
	i2c_tree_free(&buses->tree);
}

const struct analysis_row i2c_buses_analysis = {
	.state_bytes = sizeof(struct buses),
	.open = open_buses,
	.take_event = take_event,
	.finish = finish,
	.list_limits = list_limits,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_buses,
};
