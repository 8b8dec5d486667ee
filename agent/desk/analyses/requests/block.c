// SPDX-License-Identifier: MIT
/* The block layer's requests. One is known by its disk, its operation and its sector. */
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/requests/request_kind.h"
#include "proto/perf/kernel_names.h"

static const struct request_event events[] = {
	{ "block:block_getrq", PHASE_SUBMIT },
	{ "block:block_io_start", PHASE_SUBMIT },
	{ "block:block_rq_insert", PHASE_INSERT },
	{ "block:block_rq_issue", PHASE_ISSUE },
	{ "block:block_rq_requeue", PHASE_REQUEUE },
	{ "block:block_rq_complete", PHASE_RESULT },
	{ 0 },
};

static enum request_operation operation_of(char letter)
{
	return letter == 'R'   ? OPERATION_READ
	       : letter == 'W' ? OPERATION_WRITE
	       : letter == 'F' ? OPERATION_FLUSH
	       : letter == 'D' ? OPERATION_DISCARD
			       : OPERATION_OTHER;
}

static void read_error(struct request_step *step, const struct event_item *item)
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
	else if (step->key.operation == 'W' && step->phase == PHASE_SUBMIT)
		step->key.operation = 'F'; /* A task asks for a flush with an empty write. */
	else if (step->key.operation == 'W')
		step->phase = PHASE_NONE; /* The end of a flush sequence, which no driver saw. */
	step->operation = operation_of(step->key.operation);
	read_error(step, item);
}

static void describe(const struct request_key *key, char text[REQUEST_TEXT_SIZE])
{
	enum request_operation operation = operation_of(key->operation);

	if (operation == OPERATION_FLUSH)
		snprintf(text, REQUEST_TEXT_SIZE, "flush");
	else
		snprintf(text, REQUEST_TEXT_SIZE, "%s at sector %" PRIu64,
			 operation == OPERATION_OTHER ? "request"
						      : request_operation_names[operation],
			 key->tag);
}

const struct request_kind block_requests = {
	.name = "block",
	.preset = "disk",
	.subject = "slow or failed disk requests",
	.needs = "block:block_rq_issue and block_rq_complete on all CPUs",
	.events = events,
	.tag_is_sector = true,
	.read = read_block,
	.describe = describe,
};
