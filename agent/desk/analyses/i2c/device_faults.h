/* SPDX-License-Identifier: MIT */
/* Makes one finding for each device and error, and says of a device if it stopped answering. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_I2C_DEVICE_FAULTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_I2C_DEVICE_FAULTS_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/base/i2c_tree.h"
#include "agent/desk/bus/i2c_transaction.h"

struct device_faults {
	struct findings *findings;
	const struct i2c_tree *tree;
	struct keyed_rows devices; /* Those that have answered. */
};

void device_faults_init(struct device_faults *faults, struct findings *findings,
			const struct i2c_tree *tree);
/* Takes transactions whether they are selected or not. Returns whether this one was a fault. */
bool device_faults_take(struct device_faults *faults, const struct i2c_transaction *transaction);
void device_faults_finish(struct device_faults *faults);
void device_faults_free(struct device_faults *faults);

#endif
