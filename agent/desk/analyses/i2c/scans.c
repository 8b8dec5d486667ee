// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/i2c/scans.h"

#include <inttypes.h>
#include <stdio.h>

#define LONGEST_PAUSE_NS NS_PER_S

/* A probe names no register: it is a quick command, or the read of one byte. */
static bool is_probe(const struct i2c_transaction *transaction)
{
	const struct i2c_message *message = transaction->messages;

	if (transaction->message_count != 1 || transaction->address >= SCAN_ADDRESSES)
		return false;
	return message->length <= (message->flags & I2C_FLAG_READ ? 1 : 0);
}

static void end_scan(struct scans *scans, struct open_scan *open)
{
	if (open->scan.addresses < SCAN_LEAST_ADDRESSES)
		for (size_t i = 0; i < open->held_count; i++)
			scans->handle(scans->context, &open->held[i]);
	else if (open->scan.selected && scans->count < SCAN_MOST_LISTED)
		scans->listed[scans->count++] = open->scan;
	else
		scans->unlisted += open->scan.selected;
	open->scan = (struct scan){ 0 };
	open->held_count = 0;
}

/* It goes by the task's name, since a shell's loop starts a new task for each address. */
static struct open_scan *find_scan(struct scans *scans, uint32_t bus, const char *task)
{
	for (struct open_scan *open = scans->open; open < scans->open + SCAN_MOST_OPEN; open++)
		if (open->scan.addresses && open->scan.bus == bus && !strcmp(open->scan.task, task))
			return open;
	return NULL;
}

static struct open_scan *begin_scan(struct scans *scans, const struct i2c_transaction *probe,
				    const char *task)
{
	struct open_scan *oldest = scans->open;

	for (struct open_scan *open = scans->open; open < scans->open + SCAN_MOST_OPEN; open++)
		oldest = open->scan.end_ns < oldest->scan.end_ns ? open : oldest;
	end_scan(scans, oldest);
	oldest->scan.bus = probe->bus;
	oldest->scan.time_ns = probe->start.time_ns;
	text_copy(oldest->scan.task, sizeof(oldest->scan.task), task);
	return oldest;
}

static void hold(struct open_scan *open, const struct i2c_transaction *probe)
{
	struct i2c_transaction *held = &open->held[open->held_count++];

	*held = *probe;
	held->start.task = probe->start.task ? open->scan.task : NULL;
	held->messages[0].data = (struct span){ NULL, 0 };
}

static bool continues(const struct scan *scan, const struct i2c_transaction *transaction)
{
	return is_probe(transaction) && transaction->address > scan->last_address &&
	       transaction->start.time_ns < scan->end_ns + LONGEST_PAUSE_NS;
}

void scans_take(struct scans *scans, const struct i2c_transaction *transaction)
{
	const char *task = transaction->start.task ? transaction->start.task : "";
	struct open_scan *open = find_scan(scans, transaction->bus, task);

	if (open && !continues(&open->scan, transaction)) {
		end_scan(scans, open);
		open = NULL;
	}
	if (!is_probe(transaction)) {
		scans->handle(scans->context, transaction);
		return;
	}
	if (!open)
		open = begin_scan(scans, transaction, task);
	open->scan.addresses++;
	open->scan.last_address = transaction->address;
	open->scan.end_ns = transaction->end_ns;
	open->scan.selected |= transaction->selected;
	open->scan.answered[transaction->address] = transaction->outcome == I2C_OK;
	if (transaction->outcome != I2C_NAK)
		scans->handle(scans->context, transaction);
	else if (open->scan.addresses < SCAN_LEAST_ADDRESSES)
		hold(open, transaction);
}

void scans_flush(struct scans *scans)
{
	for (size_t i = 0; i < SCAN_MOST_OPEN; i++)
		end_scan(scans, &scans->open[i]);
}

static struct short_text address_text(unsigned int address)
{
	struct short_text text;

	snprintf(text.text, sizeof(text.text), "0x%02x", address);
	return text;
}

void scans_write_text(const struct scans *scans, struct writer *out)
{
	for (const struct scan *scan = scans->listed; scan < scans->listed + scans->count; scan++) {
		bool any = false;

		write_format(out, "  Scan of i2c-%" PRIu32 " at +%s%s", scan->bus,
			     duration_text(scan->time_ns).text, scan->task[0] ? " by " : "");
		write_printable(out, scan->task, 0);
		write_format(out, ": of %u addresses,", scan->addresses);
		for (unsigned int address = 0; address < SCAN_ADDRESSES; address++) {
			if (scan->answered[address])
				write_format(out, " %s", address_text(address).text);
			any |= scan->answered[address];
		}
		write_string(out, any ? " answered\n" : " none answered\n");
	}
}

void scans_write_json(const struct scans *scans, struct json *json, size_t most_rows)
{
	json_begin_array(json, "i2c_scans");
	for (size_t i = 0; i < MIN(scans->count, most_rows); i++) {
		const struct scan *scan = &scans->listed[i];

		json_begin_object(json, NULL);
		json_number(json, "bus", scan->bus);
		json_string(json, "task", scan->task[0] ? scan->task : NULL);
		json_number(json, "time_ns", scan->time_ns);
		json_number(json, "addresses", scan->addresses);
		json_begin_array(json, "answered");
		for (unsigned int address = 0; address < SCAN_ADDRESSES; address++)
			if (scan->answered[address])
				json_string(json, NULL, address_text(address).text);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}
