/* SPDX-License-Identifier: MIT */
/*
 * Follows a capture's PMBus devices: those that its bus tree shows to be such, and those that
 * --pmbus names. The bytes of a transaction never decide it.
 */
#ifndef AUXTAP_AGENT_DESK_BUS_PMBUS_DEVICES_H
#define AUXTAP_AGENT_DESK_BUS_PMBUS_DEVICES_H

#include "agent/desk/base/i2c_tree.h"
#include "agent/desk/base/selection.h"
#include "agent/desk/bus/i2c_transaction.h"
#include "proto/bus/pmbus.h"

struct pmbus_devices {
	const struct selection *selection;
	struct keyed_rows rows;
	uint64_t losses, loss_end_ns;
};

/* Free them even if this fails. */
enum status pmbus_devices_init(struct pmbus_devices *devices, const struct i2c_tree *tree,
			       const struct selection *selection);
/* Give it every item. A loss may hide a change of page. */
void pmbus_devices_take_item(struct pmbus_devices *devices, const struct event_item *item);
/*
 * Give it every transaction, selected or not. Returns whether it is one command to a PMBus device.
 * The access borrows its bytes.
 */
bool pmbus_devices_take(struct pmbus_devices *devices, const struct i2c_transaction *transaction,
			struct pmbus_access *access);
/* At the end, this warns of each --pmbus that named a device with no transactions. */
void pmbus_devices_warn(const struct pmbus_devices *devices);
void pmbus_devices_free(struct pmbus_devices *devices);

#endif
