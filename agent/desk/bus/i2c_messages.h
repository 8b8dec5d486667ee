/* SPDX-License-Identifier: MIT */
/* Reads what each event of either layer says of a transaction: its messages, bytes and result. */
#ifndef AUXTAP_AGENT_DESK_BUS_I2C_MESSAGES_H
#define AUXTAP_AGENT_DESK_BUS_I2C_MESSAGES_H

#include "agent/desk/bus/i2c_transaction.h"

/* A transaction that is being put together, and the room for its bytes. */
struct i2c_draft {
	struct i2c_transaction transaction;
	size_t used_bytes;
	uint8_t bytes[I2C_MAX_BYTES];
};

/* Starts afresh with the first event of a transaction. It leaves the task to the caller. */
void i2c_draft_begin(struct i2c_draft *draft, const struct event_item *item);
/* For i2c_write and i2c_read. The first message replaces those that an SMBus call stood for. */
void i2c_draft_take_message(struct i2c_draft *draft, const struct event_item *item);
void i2c_draft_take_reply(struct i2c_draft *draft, const struct event_item *item);
/* For smbus_write, smbus_read, or an smbus_result that came alone. */
void i2c_draft_take_smbus_call(struct i2c_draft *draft, const struct event_item *item,
			       bool is_read);
void i2c_draft_take_smbus_reply(struct i2c_draft *draft, const struct event_item *item);

/* These two are for i2c_result and smbus_result. The error is a negative errno, or 0. */
void i2c_draft_take_result(struct i2c_draft *draft, const struct event_item *item);
int i2c_result_error(const struct event_item *item);

#endif
