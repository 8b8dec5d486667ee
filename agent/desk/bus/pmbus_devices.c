// SPDX-License-Identifier: MIT
#include "agent/desk/bus/pmbus_devices.h"

#include <inttypes.h>

#include "agent/desk/bus/pmbus_chips.h"

#define MOST_DEVICES 16384

struct device_row {
	uint64_t key;
	bool is_seen;
	uint64_t losses; /* How many there had been at its last transaction. */
	struct pmbus_device device;
};

static void add_device(struct pmbus_devices *devices, uint32_t bus, uint16_t address,
		       enum pmbus_format format)
{
	struct device_row *row = keyed_rows_get(&devices->rows, i2c_device_key(bus, address));

	if (row && format)
		row->device.format = format;
}

enum status pmbus_devices_init(struct pmbus_devices *devices, const struct i2c_tree *tree,
			       const struct selection *selection)
{
	const struct i2c_tree_client *clients = tree->clients.rows;
	enum pmbus_format format;

	*devices = (struct pmbus_devices){ .selection = selection,
					   .rows = KEYED_ROWS(struct device_row, MOST_DEVICES) };
	/* Those that the user names go first, so that the limit cannot leave them out. */
	for (size_t i = 0; i < selection->pmbus_count; i++)
		add_device(devices, selection->pmbus[i].bus, selection->pmbus[i].address,
			   PMBUS_FORMAT_UNKNOWN);
	for (size_t i = 0; i < tree->clients.count; i++)
		if (pmbus_chip_format(clients[i].driver[0] ? clients[i].driver : clients[i].name,
				      &format))
			add_device(devices, clients[i].bus, clients[i].address, format);
	/* A format that the user gives overrides the chip's. */
	for (size_t i = 0; i < selection->pmbus_count; i++)
		add_device(devices, selection->pmbus[i].bus, selection->pmbus[i].address,
			   selection->pmbus[i].format);
	if (devices->rows.overflowed)
		say("only the first %d PMBus devices are decoded", MOST_DEVICES);
	return devices->rows.out_of_memory ? fail("out of memory") : STATUS_OK;
}

void pmbus_devices_take_item(struct pmbus_devices *devices, const struct event_item *item)
{
	if (item->kind != ITEM_LOSS)
		return;
	devices->losses++;
	devices->loss_end_ns = MAX(devices->loss_end_ns, item->until_ns);
}

static bool is_read(const struct i2c_message *message)
{
	return message->flags & I2C_FLAG_READ;
}

static enum pmbus_pec_use pec_use_of(const struct i2c_transaction *transaction)
{
	if (!transaction->shows_wire || transaction->messages->flags & I2C_FLAG_TEN_BIT)
		return PMBUS_WITHOUT_PEC;
	if (!transaction->is_smbus || transaction->protocol == SMBUS_I2C_BLOCK_DATA)
		return PMBUS_MAYBE_PEC;
	return transaction->has_pec ? PMBUS_WITH_PEC : PMBUS_WITHOUT_PEC;
}

/* A command is one write, or a write of its code alone and then a read. */
static bool read_transfer(const struct i2c_transaction *transaction,
			  struct pmbus_transfer *transfer)
{
	const struct i2c_message *first = transaction->messages, *second = first + 1;
	size_t count = transaction->message_count;

	if (!count || count > 2 || is_read(first) || !first->length ||
	    first->data.bytes != first->length)
		return false;
	if (count == 2 &&
	    (first->length != 1 || !is_read(second) || second->address != first->address))
		return false;
	*transfer = (struct pmbus_transfer){
		.address = first->address,
		.code = first->data.data[0],
		.is_read = count == 2,
		.failed = transaction->outcome != I2C_OK,
		.pec_use = pec_use_of(transaction),
		.data = count == 2 ? second->data
				   : (struct span){ first->data.data + 1, first->data.bytes - 1 },
	};
	return true;
}

/* Any other transaction may have set the page or the mode of each device that it wrote to. */
static void forget_written(struct pmbus_devices *devices, const struct i2c_transaction *transaction)
{
	for (size_t i = 0; i < transaction->message_count; i++) {
		const struct i2c_message *message = &transaction->messages[i];
		struct device_row *row = keyed_rows_find(
			&devices->rows, i2c_device_key(transaction->bus, message->address));

		if (row && !is_read(message) && message->length > 1 &&
		    (!message->data.bytes || message->data.data[0] == PMBUS_PAGE ||
		     message->data.data[0] == PMBUS_VOUT_MODE))
			pmbus_device_forget(&row->device);
	}
}

bool pmbus_devices_take(struct pmbus_devices *devices, const struct i2c_transaction *transaction,
			struct pmbus_access *access)
{
	struct device_row *row = keyed_rows_find(
		&devices->rows, i2c_device_key(transaction->bus, i2c_client_number(transaction)));
	struct pmbus_transfer transfer;
	bool is_command;

	if (!row || !transaction->has_address) {
		forget_written(devices, transaction);
		return false;
	}
	row->is_seen = true;
	if (row->losses != devices->losses || !transaction->has_start)
		pmbus_device_forget(&row->device);
	/* Until the loss is over, what one transaction sets may not hold for the next. */
	if (transaction->start.time_ns >= devices->loss_end_ns)
		row->losses = devices->losses;
	is_command = read_transfer(transaction, &transfer);
	if (is_command)
		*access = pmbus_device_take(&row->device, &transfer);
	else
		forget_written(devices, transaction);
	return is_command;
}

void pmbus_devices_warn(const struct pmbus_devices *devices)
{
	for (size_t i = 0; devices->selection && i < devices->selection->pmbus_count; i++) {
		const struct named_pmbus *named = &devices->selection->pmbus[i];
		const struct device_row *row =
			keyed_rows_find(&devices->rows, i2c_device_key(named->bus, named->address));

		if (row && !row->is_seen) {
			say("--pmbus %" PRIu32 "-%04x: the capture has no transaction with it",
			    named->bus, named->address);
			hint("dump --pretty names each device; behind a mux, the bus is the channel's");
		}
	}
}

void pmbus_devices_free(struct pmbus_devices *devices)
{
	keyed_rows_free(&devices->rows);
}
