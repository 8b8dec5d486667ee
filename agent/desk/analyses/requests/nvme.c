// SPDX-License-Identifier: MIT
/* NVMe commands. One is known by its controller, its queue and its tag. */
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/requests/request_kind.h"
#include "proto/base/text.h"

/* The rest of a command's id is a generation, which not all events have. */
#define NVME_TAG_BITS	   12
#define NVME_TAG_MASK	   ((1u << NVME_TAG_BITS) - 1)
#define NVME_STATUS_MASK   0x7ff
#define NVME_ABORT_REQUEST 0x7	 /* The driver aborts a command when it times out, */
#define NVME_HOST_ABORTED  0x371 /* and cancels it when that does not help. */
#define NVME_CANCELLED	   1

#define NVME_FLUSH	0x0
#define NVME_WRITE	0x1
#define NVME_READ	0x2
#define NVME_DEALLOCATE 0x9 /* Dataset Management, which Linux uses for nothing else. */

static const struct request_event events[] = {
	{ "nvme:nvme_setup_cmd", PHASE_ISSUE },
	{ "nvme:nvme_complete_rq", PHASE_RESULT },
	{ 0 },
};

/* Queue 0 takes the admin commands, whose opcodes mean other things. */
static enum request_operation operation_of(const struct event_item *item)
{
	uint64_t opcode = item_number(item, KNOWN_OPCODE);

	return !item_number(item, KNOWN_QID) ? OPERATION_OTHER
	       : opcode == NVME_FLUSH	     ? OPERATION_FLUSH
	       : opcode == NVME_WRITE	     ? OPERATION_WRITE
	       : opcode == NVME_READ	     ? OPERATION_READ
	       : opcode == NVME_DEALLOCATE   ? OPERATION_DISCARD
					     : OPERATION_OTHER;
}

static void read_nvme(struct request_step *step, const struct event_item *item)
{
	unsigned int status = item_number(item, KNOWN_ERROR) & NVME_STATUS_MASK;

	step->operation = operation_of(item);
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

static void describe(const struct request_key *key, char text[REQUEST_TEXT_SIZE])
{
	snprintf(text, REQUEST_TEXT_SIZE, "command %" PRIu64 " of queue %" PRIu64,
		 key->tag & NVME_TAG_MASK, key->tag >> NVME_TAG_BITS);
}

/* The driver logs "nvme nvme0: I/O tag 12 (100c) QID 3 timeout, aborting". */
static bool is_timeout_line(const char *line, char device[DEVICE_NAME_SIZE])
{
	if (!starts_with(line, "nvme nvme") || !strstr(line, " timeout, "))
		return false;
	text_copy(device, DEVICE_NAME_SIZE, line + strlen("nvme "));
	device[strcspn(device, ":")] = '\0';
	return true;
}

const struct request_kind nvme_requests = {
	.name = "nvme",
	.subject = "slow or failed NVMe commands",
	.needs = "nvme:nvme_setup_cmd and nvme_complete_rq on all CPUs",
	.events = events,
	.read = read_nvme,
	.describe = describe,
	.is_timeout_line = is_timeout_line,
};
