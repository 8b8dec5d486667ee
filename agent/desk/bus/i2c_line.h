/* SPDX-License-Identifier: MIT */
/* A transaction on one line, such as "4-0048 tmp105 read_word(0x00) -> 0x8019 210 us". */
#ifndef AUXTAP_AGENT_DESK_BUS_I2C_LINE_H
#define AUXTAP_AGENT_DESK_BUS_I2C_LINE_H

#include "agent/base/writer.h"
#include "agent/desk/base/i2c_tree.h"
#include "agent/desk/bus/i2c_transaction.h"
#include "proto/bus/pmbus.h"

/* pmbus is what the transaction means to a PMBus device, or NULL. */
void i2c_line_write(struct writer *out, const struct i2c_tree *tree,
		    const struct i2c_transaction *transaction, const struct pmbus_access *pmbus);

#endif
