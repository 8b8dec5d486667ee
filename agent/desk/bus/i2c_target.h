/* SPDX-License-Identifier: MIT */
/*
 * Joins i2c_slave events into messages. The kernel traces one for each byte where the machine is
 * itself a target, which is how IPMB and MCTP replies reach it.
 */
#ifndef AUXTAP_AGENT_DESK_BUS_I2C_TARGET_H
#define AUXTAP_AGENT_DESK_BUS_I2C_TARGET_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/bus/i2c_transaction.h"

#define I2C_MAX_TARGETS	     256
#define I2C_TARGET_MAX_BYTES 8192 /* Of one message. Its length counts later ones too. */

/* Only the times of start are kept. */
typedef void target_message_handler(void *context, uint32_t bus, const struct event_item *start,
				    const struct i2c_message *message);

struct i2c_targets {
	target_message_handler *handle;
	void *context;
	struct keyed_rows rows;
	uint64_t loss_end_ns;
	uint64_t broken_messages; /* They lack their start, their end or some bytes. */
};

struct i2c_targets i2c_targets_for(target_message_handler *handle, void *context);
/* Give it every item. It hands on each whole message whose first event is selected. */
void i2c_targets_take(struct i2c_targets *targets, const struct event_item *item);
/* Counts the messages that have not ended as broken, and frees the rest. */
void i2c_targets_close(struct i2c_targets *targets);

#endif
