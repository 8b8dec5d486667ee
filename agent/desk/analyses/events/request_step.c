// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/events/request_step.h"

#include <inttypes.h>
#include <stdio.h>

/* The traced kernel's, which are the same on every architecture that auxtap runs on. */
#define KERNEL_ETIMEDOUT 110
#define KERNEL_MAX_ERRNO 4095

#define NVME_TAG_BITS \
	12 /* The rest of a command's id is a generation, which not all events have. */
#define NVME_TAG_MASK	   ((1u << NVME_TAG_BITS) - 1)
#define NVME_STATUS_MASK   0x7ff
#define NVME_ABORT_REQUEST 0x7	 /* The driver aborts a command when it times out, */
#define NVME_HOST_ABORTED  0x371 /* and cancels it when that does not help. */
#define NVME_CANCELLED	   1

const char *request_kind_name(enum request_kind kind)
{
	static const char names[][sizeof("block")] = { "block", "nvme", "i2c", "smbus" };

	return names[kind];
}

struct request_role request_role_of(const struct event_type *type)
{
	static const struct {
		char name[sizeof("block:block_rq_complete")];
		struct request_role role;
	} roles[] = {
		{ "block:block_rq_issue", { REQUEST_BLOCK, PHASE_ISSUE } },
		{ "block:block_rq_requeue", { REQUEST_BLOCK, PHASE_REQUEUE } },
		{ "block:block_rq_complete", { REQUEST_BLOCK, PHASE_RESULT } },
		{ "nvme:nvme_setup_cmd", { REQUEST_NVME, PHASE_ISSUE } },
		{ "nvme:nvme_complete_rq", { REQUEST_NVME, PHASE_RESULT } },
		{ "i2c:i2c_write", { REQUEST_I2C, PHASE_ISSUE } },
		{ "i2c:i2c_read", { REQUEST_I2C, PHASE_ISSUE } },
		{ "i2c:i2c_result", { REQUEST_I2C, PHASE_RESULT } },
		{ "smbus:smbus_write", { REQUEST_SMBUS, PHASE_ISSUE } },
		{ "smbus:smbus_read", { REQUEST_SMBUS, PHASE_ISSUE } },
		{ "smbus:smbus_result", { REQUEST_SMBUS, PHASE_RESULT } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (event_type_is(type, roles[i].name))
			return roles[i].role;
	return (struct request_role){ 0, PHASE_NONE };
}

static void read_errno(struct request_step *step, const struct event_item *item)
{
	int32_t error = (int32_t)item_number(item, KNOWN_ERROR);

	step->timed_out = error == -KERNEL_ETIMEDOUT;
	if (error < 0)
		snprintf(step->failure, sizeof(step->failure), "error %" PRId32 " (%s)", error,
			 error_text(MAX(error, -KERNEL_MAX_ERRNO)));
}

/* rwbs has an F for a flush that comes first, and then the operation, which may be F too. */
static void read_block(struct request_step *step, const struct event_item *item)
{
	struct cursor rwbs = cursor_over(item_bytes(item, KNOWN_RWBS));
	char first = (char)take_u8(&rwbs), second = (char)take_u8(&rwbs);

	step->key.operation = first;
	if (first == 'F' && second && strchr("WDRN", second))
		step->key.operation = second;
	step->key.unit = (uint32_t)item_number(item, KNOWN_DEVICE);
	/* With no data, the two events disagree on the sector. */
	if (item_number(item, KNOWN_NR_SECTOR))
		step->key.tag = item_number(item, KNOWN_SECTOR);
	else if (step->key.operation == 'W')
		step->phase = PHASE_NONE; /* The end of a flush sequence, which no driver saw. */
	read_errno(step, item);
}

static void read_nvme(struct request_step *step, const struct event_item *item)
{
	unsigned int status = item_number(item, KNOWN_ERROR) & NVME_STATUS_MASK;

	step->key.unit = (uint32_t)item_number(item, KNOWN_CTRL_ID);
	step->key.tag = item_number(item, KNOWN_QID) << NVME_TAG_BITS |
			(item_number(item, KNOWN_CID) & NVME_TAG_MASK);
	if (!status)
		return;
	step->timed_out = status == NVME_ABORT_REQUEST || status == NVME_HOST_ABORTED ||
			  item_number(item, KNOWN_FLAGS) & NVME_CANCELLED;
	snprintf(step->failure, sizeof(step->failure), "status %#x%s", status,
		 step->timed_out ? " (aborted by the host)" : "");
}

/* A bus does one transfer at a time. A client is named as in sysfs. */
static void read_i2c(struct request_step *step, const struct event_item *item)
{
	uint64_t messages = item_number(item, KNOWN_NR_MSGS), done = item_number(item, KNOWN_ERROR);

	step->key.unit = (uint32_t)item_number(item, KNOWN_ADAPTER_NR);
	if (item->type->format->known[KNOWN_ADDR])
		snprintf(step->device, sizeof(step->device), "%" PRIu32 "-%04x", step->key.unit,
			 (uint16_t)item_number(item, KNOWN_ADDR));
	if (item_number(item, KNOWN_MSG_NR))
		step->phase = PHASE_CONTINUE;
	read_errno(step, item);
	if (done < messages)
		snprintf(step->failure, sizeof(step->failure),
			 "only %" PRIu64 " of %" PRIu64 " messages sent", done, messages);
}

void request_step_read(struct request_step *step, struct request_role role,
		       const struct event_item *item)
{
	*step = (struct request_step){ .phase = role.phase, .key.kind = role.kind };
	item_device(item, step->device);
	if (role.kind == REQUEST_BLOCK)
		read_block(step, item);
	else if (role.kind == REQUEST_NVME)
		read_nvme(step, item);
	else
		read_i2c(step, item);
}

void request_describe(const struct request_key *key, char text[REQUEST_TEXT_SIZE])
{
	const char *operation = key->operation == 'R'	? "read"
				: key->operation == 'W' ? "write"
				: key->operation == 'D' ? "discard"
							: "request";

	if (key->kind == REQUEST_NVME)
		snprintf(text, REQUEST_TEXT_SIZE, "command %" PRIu64 " of queue %" PRIu64,
			 key->tag & NVME_TAG_MASK, key->tag >> NVME_TAG_BITS);
	else if (key->kind == REQUEST_BLOCK && key->operation != 'F')
		snprintf(text, REQUEST_TEXT_SIZE, "%s at sector %" PRIu64, operation, key->tag);
	else
		snprintf(text, REQUEST_TEXT_SIZE, key->operation ? "flush" : "transfer");
}
