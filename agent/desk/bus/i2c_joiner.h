/* SPDX-License-Identifier: MIT */
/*
 * Joins i2c and smbus events into transactions. The kernel passes a call down through its layers
 * and muxes within the calling task, so each task's events nest like brackets:
 *
 *	smbus_read 16-0048		the caller's, on a channel of a mux
 *	  i2c_write, i2c_read 16-0048	the same, as I2C messages
 *	    smbus_write 3-0070 ...	another transaction, which switches the mux
 *	    i2c_write, i2c_read 3-0048	the same, on the mux's parent
 *	    i2c_reply, i2c_result 3
 *	  i2c_reply, i2c_result 16
 *	smbus_reply, smbus_result 16
 */
#ifndef AUXTAP_AGENT_DESK_BUS_I2C_JOINER_H
#define AUXTAP_AGENT_DESK_BUS_I2C_JOINER_H

#include "agent/desk/bus/i2c_transaction.h"
#include "agent/desk/decode/event_decoder.h"

struct i2c_joiner;

/* The decoder must be open. Returns NULL if memory runs out. */
struct i2c_joiner *i2c_joiner_open(const struct event_decoder *decoder, transaction_handler *handle,
				   void *context);
/*
 * Give it every item, selected or not. It hands on each transaction at its end. Returns whether the
 * item is part of one whose start was seen.
 */
bool i2c_joiner_take(struct i2c_joiner *joiner, const struct event_item *item);
/* Hands on those that have no result yet. */
void i2c_joiner_flush(struct i2c_joiner *joiner);
void i2c_joiner_close(struct i2c_joiner *joiner);

#endif
