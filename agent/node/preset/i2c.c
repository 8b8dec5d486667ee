// SPDX-License-Identifier: MIT
#include "agent/node/plan/preset.h"

static const struct preset_event events[] = {
	{ "i2c:i2c_write", 0 },
	{ "i2c:i2c_read", 0 },
	{ "i2c:i2c_reply", 0 },
	{ "i2c:i2c_result", PRESET_ESSENTIAL },
	{ "smbus:smbus_write", 0 },
	{ "smbus:smbus_read", 0 },
	{ "smbus:smbus_reply", 0 },
	{ "smbus:smbus_result", PRESET_ESSENTIAL },
	{ "kmsg", 0 },
	{ 0 },
};

const struct preset_row i2c_preset = {
	.name = "i2c",
	.question = "which I2C or SMBus transfer was slow, or failed?",
	.events = events,
};
