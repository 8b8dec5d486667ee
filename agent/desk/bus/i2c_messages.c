// SPDX-License-Identifier: MIT
#include "agent/desk/bus/i2c_messages.h"

#include "proto/perf/kernel_names.h"

#define SMBUS_FLAG_PEC 0x0004

void i2c_draft_begin(struct i2c_draft *draft, const struct event_item *item)
{
	uint32_t bus = (uint32_t)item_number(item, KNOWN_ADAPTER_NR);

	draft->used_bytes = 0;
	draft->transaction = (struct i2c_transaction){
		.bus = bus,
		.root_bus = bus,
		.address = (uint16_t)item_number(item, KNOWN_ADDR),
		.has_address = item->type->format->known[KNOWN_ADDR],
		.start = { .has_time = item->has_time,
			   .clock_ns = item->clock_ns,
			   .time_ns = item->time_ns,
			   .wall_ns = item->wall_ns,
			   .origin = item->origin,
			   .row = item->row,
			   .fields = item->fields,
			   .sample = { .pid = item->sample.pid,
				       .tid = item->sample.tid,
				       .cpu = item->sample.cpu } },
		.has_start = true,
		.outcome = I2C_NO_RESULT,
	};
}

static uint64_t number_of(const struct event_item *item, const char *name)
{
	return field_number(item, event_type_field(item->type, name));
}

/* Past its length, a buffer holds whatever an earlier event left there. */
static struct span buffer_of(const struct event_item *item)
{
	struct span buffer = item_field_bytes(item, "buf");

	buffer.bytes = (size_t)MIN(buffer.bytes, number_of(item, "len"));
	return buffer;
}

/* An "I2C block" starts with its length in the event, but not on the wire. */
static struct span smbus_data_of(const struct event_item *item)
{
	struct span data = buffer_of(item);

	if (data.bytes && number_of(item, "protocol") == SMBUS_I2C_BLOCK_DATA)
		return (struct span){ data.data + 1, data.bytes - 1 };
	return data;
}

/* A message's bytes must be contiguous, so it has none yet or was the last to get some. */
static void add_bytes(struct i2c_draft *draft, struct i2c_message *message, struct span data)
{
	size_t bytes = MIN(data.bytes, sizeof(draft->bytes) - draft->used_bytes);

	if (!data.data || !bytes)
		return;
	if (!message->data.bytes)
		message->data.data = draft->bytes + draft->used_bytes;
	memcpy(draft->bytes + draft->used_bytes, data.data, bytes);
	message->data.bytes += bytes;
	draft->used_bytes += bytes;
}

static struct i2c_message *add_message(struct i2c_draft *draft, const struct event_item *item,
				       uint64_t flags, uint64_t length)
{
	struct i2c_transaction *transaction = &draft->transaction;
	struct i2c_message *message = &transaction->messages[transaction->message_count++];

	*message = (struct i2c_message){ .address = (uint16_t)item_number(item, KNOWN_ADDR),
					 .flags = (uint16_t)flags,
					 .length = (uint16_t)length };
	return message;
}

void i2c_draft_take_message(struct i2c_draft *draft, const struct event_item *item)
{
	struct i2c_transaction *transaction = &draft->transaction;
	uint64_t number = item_number(item, KNOWN_MSG_NR);
	struct i2c_message *message;

	if (!transaction->shows_wire) {
		if (number && transaction->is_smbus)
			return;
		transaction->shows_wire = true;
		transaction->message_count = 0;
		draft->used_bytes = 0;
	}
	/* A mux's parent repeats the messages that are here already. */
	if (number < transaction->message_count || transaction->message_count == I2C_MAX_MESSAGES)
		return;
	message = add_message(draft, item, item_number(item, KNOWN_FLAGS), number_of(item, "len"));
	add_bytes(draft, message, buffer_of(item));
}

static void fill_read(struct i2c_draft *draft, uint64_t number, struct span data)
{
	struct i2c_message *message;

	if (number >= draft->transaction.message_count)
		return;
	message = &draft->transaction.messages[number];
	if (!(message->flags & I2C_FLAG_READ) || message->data.bytes || !data.bytes)
		return;
	/* The length of a block is known only once it has been read. */
	message->length = (uint16_t)data.bytes;
	add_bytes(draft, message, data);
}

void i2c_draft_take_reply(struct i2c_draft *draft, const struct event_item *item)
{
	if (draft->transaction.shows_wire)
		fill_read(draft, item_number(item, KNOWN_MSG_NR), buffer_of(item));
}

/* Returns 0 for a block, whose length the call does not show. */
static uint16_t smbus_read_length(uint8_t protocol)
{
	if (protocol == SMBUS_WORD_DATA || protocol == SMBUS_PROC_CALL)
		return 2;
	return protocol == SMBUS_BYTE || protocol == SMBUS_BYTE_DATA;
}

void i2c_draft_take_smbus_call(struct i2c_draft *draft, const struct event_item *item, bool is_read)
{
	struct i2c_transaction *transaction = &draft->transaction;
	uint64_t flags = item_number(item, KNOWN_FLAGS), ten_bit = flags & I2C_FLAG_TEN_BIT;
	uint8_t protocol = (uint8_t)number_of(item, "protocol");
	bool has_command = protocol != SMBUS_QUICK && !(protocol == SMBUS_BYTE && is_read);
	struct span data = smbus_data_of(item);

	transaction->is_smbus = true;
	transaction->is_read = is_read;
	transaction->protocol = protocol;
	transaction->command = (uint8_t)number_of(item, "command");
	transaction->has_pec = flags & SMBUS_FLAG_PEC && protocol != SMBUS_QUICK &&
			       protocol != SMBUS_I2C_BLOCK_DATA;
	if (has_command || !is_read) {
		struct i2c_message *write =
			add_message(draft, item, ten_bit, has_command + data.bytes);

		add_bytes(draft, write, (struct span){ &transaction->command, has_command });
		add_bytes(draft, write, data);
	}
	if (is_read || protocol == SMBUS_PROC_CALL || protocol == SMBUS_BLOCK_PROC_CALL)
		add_message(draft, item, ten_bit | I2C_FLAG_READ, smbus_read_length(protocol));
}

void i2c_draft_take_smbus_reply(struct i2c_draft *draft, const struct event_item *item)
{
	const struct i2c_transaction *transaction = &draft->transaction;

	/* This reply lacks the PEC byte, so it cannot stand for a message that has one. */
	if (transaction->message_count && !(transaction->shows_wire && transaction->has_pec))
		fill_read(draft, transaction->message_count - 1, smbus_data_of(item));
}

int i2c_result_error(const struct event_item *item)
{
	int32_t result = (int32_t)item_number(item, KNOWN_ERROR);

	return result < 0 ? MAX(result, -KERNEL_MAX_ERRNO) : 0;
}

/* The meanings are those of the kernel's Documentation/i2c/fault-codes.rst. */
static enum i2c_outcome outcome_of(int error)
{
	switch (-error) {
	case 0:
		return I2C_OK;
	case KERNEL_ENXIO:
	case KERNEL_EREMOTEIO:
		return I2C_NAK;
	case KERNEL_ETIMEDOUT:
		return I2C_TIMEOUT;
	case KERNEL_EAGAIN:
		return I2C_LOST_ARBITRATION;
	case KERNEL_EBADMSG:
		return I2C_BAD_PEC;
	default:
		return I2C_OTHER_ERROR;
	}
}

void i2c_draft_take_result(struct i2c_draft *draft, const struct event_item *item)
{
	struct i2c_transaction *transaction = &draft->transaction;

	transaction->selected |= item->selected;
	transaction->end_ns = item->time_ns;
	transaction->error = i2c_result_error(item);
	transaction->outcome = outcome_of(transaction->error);
	if (transaction->error || !item->type->format->known[KNOWN_NR_MSGS])
		return;
	transaction->messages_asked = (uint16_t)item_number(item, KNOWN_NR_MSGS);
	transaction->messages_done = (uint16_t)item_number(item, KNOWN_ERROR);
	if (transaction->messages_done < transaction->messages_asked)
		transaction->outcome = I2C_OTHER_ERROR;
}
