// SPDX-License-Identifier: MIT
/* I2C and SMBus transfers. They arrive as whole transactions, so these rows read no sample. */
#include <stdio.h>

#include "agent/desk/analyses/requests/request_kind.h"

static const struct request_event i2c_events[] = {
	{ "i2c:i2c_write", PHASE_ISSUE },
	{ "i2c:i2c_read", PHASE_ISSUE },
	{ "i2c:i2c_result", PHASE_RESULT },
	{ 0 },
};

static const struct request_event smbus_events[] = {
	{ "smbus:smbus_write", PHASE_ISSUE },
	{ "smbus:smbus_read", PHASE_ISSUE },
	{ "smbus:smbus_result", PHASE_RESULT },
	{ 0 },
};

static void describe(const struct request_key *key, char text[REQUEST_TEXT_SIZE])
{
	(void)key;
	snprintf(text, REQUEST_TEXT_SIZE, "transfer");
}

const struct request_kind i2c_requests = {
	.name = "i2c",
	.preset = "i2c",
	.subject = "slow or failed I2C transfers",
	.needs = "i2c:* on all CPUs",
	.events = i2c_events,
	.describe = describe,
};

const struct request_kind smbus_requests = {
	.name = "smbus",
	.subject = "slow or failed SMBus transfers",
	.needs = "smbus:* on all CPUs",
	.events = smbus_events,
	.describe = describe,
};
