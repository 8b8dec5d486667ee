// SPDX-License-Identifier: MIT
/* I2C and SMBus transfers, whose tracepoints have the same fields. One is known by its bus. */
#include <inttypes.h>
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

/* A client is named as in sysfs, for example "4-0010". */
static void read_i2c(struct request_step *step, const struct event_item *item)
{
	uint64_t messages = item_number(item, KNOWN_NR_MSGS), done = item_number(item, KNOWN_ERROR);

	step->operation = OPERATION_TRANSFER;
	step->key.unit = (uint32_t)item_number(item, KNOWN_ADAPTER_NR);
	if (item->type->format->known[KNOWN_ADDR])
		snprintf(step->device, sizeof(step->device), "%" PRIu32 "-%04x", step->key.unit,
			 (uint16_t)item_number(item, KNOWN_ADDR));
	if (item_number(item, KNOWN_MSG_NR))
		step->phase = PHASE_CONTINUE;
	request_read_errno(step, item);
	if (done < messages)
		snprintf(step->failure, sizeof(step->failure),
			 "only %" PRIu64 " of %" PRIu64 " messages sent", done, messages);
}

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
	.one_at_a_time = true,
	.read = read_i2c,
	.describe = describe,
};

const struct request_kind smbus_requests = {
	.name = "smbus",
	.subject = "slow or failed SMBus transfers",
	.needs = "smbus:* on all CPUs",
	.events = smbus_events,
	.one_at_a_time = true,
	.read = read_i2c,
	.describe = describe,
};
