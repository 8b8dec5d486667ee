/* SPDX-License-Identifier: MIT */
/* Gathers a transaction's messages and their bytes from the events of either layer. */
#ifndef AUXTAP_AGENT_DESK_BUS_I2C_MESSAGES_H
#define AUXTAP_AGENT_DESK_BUS_I2C_MESSAGES_H

#include "agent/desk/bus/i2c_transaction.h"

/* A transaction that is being put together, and the room for its bytes. */
struct i2c_draft {
	struct i2c_transaction transaction;
	size_t used_bytes;
	uint8_t bytes[I2C_MAX_BYTES];
};

/* For i2c_write and i2c_read. The first message replaces those that an SMBus call stood for. */
void i2c_draft_take_message(struct i2c_draft *draft, const struct event_item *item);
void i2c_draft_take_reply(struct i2c_draft *draft, const struct event_item *item);
/* For smbus_write, smbus_read, or an smbus_result that came alone. */
void i2c_draft_take_smbus_call(struct i2c_draft *draft, const struct event_item *item,
			       bool is_read);
void i2c_draft_take_smbus_reply(struct i2c_draft *draft, const struct event_item *item);

#endif
