/* SPDX-License-Identifier: MIT */
/* What the tracepoints of the block layer, NVMe, I2C and SMBus say about a request. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_EVENTS_REQUEST_STEP_H
#define AUXTAP_AGENT_DESK_ANALYSES_EVENTS_REQUEST_STEP_H

#include "agent/desk/decode/event_item.h"

#define REQUEST_TEXT_SIZE 128

enum request_kind {
	REQUEST_BLOCK,
	REQUEST_NVME,
	REQUEST_I2C,
	REQUEST_SMBUS,
	REQUEST_KINDS,
};

enum request_phase {
	PHASE_NONE,
	PHASE_ISSUE,
	PHASE_CONTINUE, /* A later message of an I2C transfer. It may be the first that is seen. */
	PHASE_REQUEUE,
	PHASE_RESULT,
	REQUEST_PHASES,
};

struct request_role {
	uint8_t kind;  /* enum request_kind */
	uint8_t phase; /* enum request_phase */
};

/* What a request and its result have in common. */
struct request_key {
	uint64_t tag;
	uint32_t unit; /* A disk, a controller or a bus. */
	uint8_t kind;
	char operation; /* The block layer's letter for it. */
};

struct request_step {
	enum request_phase phase;
	struct request_key key;
	char device[DEVICE_NAME_SIZE];
	bool timed_out;
	char failure[REQUEST_TEXT_SIZE]; /* Empty for a result that is good. */
};

const char *request_kind_name(enum request_kind kind);
/* Ask once for each event. */
struct request_role request_role_of(const struct event_type *type);
/* For a sample whose event has a role. */
void request_step_read(struct request_step *step, struct request_role role,
		       const struct event_item *item);
/* "read at sector 2048", "command 5 of queue 1" or "transfer". */
void request_describe(const struct request_key *key, char text[REQUEST_TEXT_SIZE]);

#endif
