// SPDX-License-Identifier: MIT
#include "agent/desk/bus/i2c_line.h"

#include "proto/bus/pmbus_text.h"

/* The names of a write and of a read, after the SMBus specification's. */
static const char *const protocol_names[][2] = {
	[SMBUS_QUICK] = { "quick_write", "quick_read" },
	[SMBUS_BYTE] = { "send_byte", "receive_byte" },
	[SMBUS_BYTE_DATA] = { "write_byte", "read_byte" },
	[SMBUS_WORD_DATA] = { "write_word", "read_word" },
	[SMBUS_PROC_CALL] = { "process_call", "process_call" },
	[SMBUS_BLOCK_DATA] = { "write_block", "read_block" },
	[SMBUS_I2C_BLOCK_BROKEN] = { "write_i2c_block", "read_i2c_block" },
	[SMBUS_BLOCK_PROC_CALL] = { "block_process_call", "block_process_call" },
	[SMBUS_I2C_BLOCK_DATA] = { "write_i2c_block", "read_i2c_block" },
};

static void write_data(struct writer *out, const char *arrow, struct span data)
{
	write_string(out, data.bytes ? arrow : "");
	for (size_t i = 0; i < data.bytes; i++)
		write_format(out, " %02x", data.data[i]);
}

static void write_messages(struct writer *out, const struct i2c_transaction *transaction)
{
	for (size_t i = 0; i < transaction->message_count; i++) {
		const struct i2c_message *message = &transaction->messages[i];
		bool is_read = message->flags & I2C_FLAG_READ;

		write_format(out, "%s%s[%u]", i ? ", " : "", is_read ? "read" : "write",
			     message->length);
		if (message->address != transaction->address)
			write_format(out, "@0x%02x", message->address);
		write_data(out, is_read ? " ->" : " <-", message->data);
	}
}

/* A byte or a word is shown as a number, and a block as its bytes without their count. */
static void write_smbus_value(struct writer *out, const char *arrow, uint8_t protocol,
			      struct span data)
{
	if (protocol == SMBUS_BLOCK_DATA || protocol == SMBUS_BLOCK_PROC_CALL)
		write_data(out, arrow, (struct span){ data.data + 1, data.bytes - 1 });
	else if (protocol > SMBUS_PROC_CALL || data.bytes > 2)
		write_data(out, arrow, data);
	else if (data.bytes == 2)
		write_format(out, "%s 0x%02x%02x", arrow, data.data[1], data.data[0]);
	else
		write_format(out, "%s 0x%02x", arrow, data.data[0]);
}

static void write_smbus_call(struct writer *out, const struct i2c_transaction *transaction)
{
	uint8_t protocol = transaction->protocol;

	write_string(out, protocol_names[protocol][transaction->is_read]);
	if (protocol > SMBUS_BYTE || (protocol == SMBUS_BYTE && !transaction->is_read))
		write_format(out, "(0x%02x)", transaction->command);
	for (size_t i = 0; i < transaction->message_count; i++) {
		const struct i2c_message *message = &transaction->messages[i];
		bool is_read = message->flags & I2C_FLAG_READ;
		size_t command_bytes = !is_read;
		size_t pec_bytes = transaction->has_pec && transaction->shows_wire &&
				   i + 1 == transaction->message_count;

		if (message->data.bytes > command_bytes + pec_bytes)
			write_smbus_value(
				out, is_read ? " ->" : " <-", protocol,
				(struct span){ message->data.data + command_bytes,
					       message->data.bytes - command_bytes - pec_bytes });
	}
}

static void write_pmbus(struct writer *out, const struct pmbus_access *access)
{
	char text[PMBUS_TEXT_SIZE];

	pmbus_access_text(access, text);
	write_string(out, text);
}

static void write_body(struct writer *out, const struct i2c_transaction *transaction,
		       const struct pmbus_access *pmbus)
{
	if (pmbus)
		write_pmbus(out, pmbus);
	else if (transaction->is_smbus && transaction->protocol < ARRAY_SIZE(protocol_names))
		write_smbus_call(out, transaction);
	else
		write_messages(out, transaction);
}

static void write_outcome(struct writer *out, const struct i2c_transaction *transaction)
{
	char failure[I2C_FAILURE_SIZE];

	if (transaction->outcome == I2C_OTHER_ERROR) {
		i2c_failure_text(transaction, failure);
		write_format(out, " %s", failure);
	} else if (transaction->outcome != I2C_OK) {
		write_format(out, " %s", i2c_outcome_words[transaction->outcome]);
	}
	write_string(out, transaction->is_stopped_by_mux ? " at the mux" : "");
	if (transaction->outcome != I2C_NO_RESULT)
		write_format(out, " %s",
			     duration_text(transaction->end_ns - transaction->start.time_ns).text);
	write_string(out, transaction->is_mux_switch ? " (mux switch)" : "");
}

void i2c_line_write(struct writer *out, const struct i2c_tree *tree,
		    const struct i2c_transaction *transaction, const struct pmbus_access *pmbus)
{
	const struct i2c_tree_client *client =
		i2c_tree_client(tree, transaction->bus, i2c_client_number(transaction));

	write_format(out, "%s ", i2c_device_text(transaction).text);
	if (client && client->name[0])
		write_format(out, "%s ", client->name);
	write_body(out, transaction, pmbus);
	write_outcome(out, transaction);
}
