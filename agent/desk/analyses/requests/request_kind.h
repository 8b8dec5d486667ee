/* SPDX-License-Identifier: MIT */
/*
 * A kind of request says which tracepoints issue and end one, and how to read them. Each kind is a
 * file here with a row, and REQUEST_KIND_ROWS lists them.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUEST_KIND_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_REQUEST_KIND_H

#include "agent/desk/decode/event_item.h"

#define REQUEST_TEXT_SIZE 128

/* clang-format off */
#define REQUEST_KIND_ROWS(X) \
	X(block) \
	X(nvme) \
	X(i2c) \
	X(smbus)

#define REQUEST_KIND_INDEX(name) REQUEST_INDEX_##name,
enum { REQUEST_KIND_ROWS(REQUEST_KIND_INDEX) REQUEST_KINDS };
/* clang-format on */

enum request_phase {
	PHASE_NONE,
	PHASE_SUBMIT, /* A task asks for it. */
	PHASE_INSERT, /* It joins a queue, mostly but not always in that same task. */
	PHASE_ISSUE,
	PHASE_REQUEUE,
	PHASE_RESULT,
	REQUEST_PHASES,
};

enum request_operation {
	OPERATION_READ,
	OPERATION_WRITE,
	OPERATION_FLUSH,
	OPERATION_DISCARD,
	OPERATION_TRANSFER, /* One on a bus, which may both write and read. */
	OPERATION_OTHER,
	REQUEST_OPERATIONS,
};

extern const char *const request_operation_names[REQUEST_OPERATIONS];

struct request_role {
	uint8_t kind;  /* An index into request_kinds. */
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
	enum request_operation operation; /* It need not be right for a result. */
	char device[DEVICE_NAME_SIZE];
	bool timed_out;
	char failure[REQUEST_TEXT_SIZE]; /* Empty for a result that is good. */
	bool has_finding;		 /* Its failure is reported elsewhere. */
};

struct request_event {
	const char *name;
	enum request_phase phase;
};

struct request_kind {
	const char *name;
	/* For the list of checks. A kind with no preset is listed only if it was recorded. */
	const char *preset;
	const char *subject, *needs;
	const struct request_event *events; /* They end with one that has no name. */
	bool tag_is_sector;

	/*
	 * Fills in the key, the operation and any failure. It may correct the phase and device. It
	 * is NULL for a kind whose events are paired elsewhere.
	 */
	void (*read)(struct request_step *step, const struct event_item *item);
	/* For example "read at sector 2048", "command 5 of queue 1" or "transfer". */
	void (*describe)(const struct request_key *key, char text[REQUEST_TEXT_SIZE]);
	/* Optional: whether a log line is the driver's report of a timeout, and on which device. */
	bool (*is_timeout_line)(const char *line, char device[DEVICE_NAME_SIZE]);
};

extern const struct request_kind *const request_kinds[REQUEST_KINDS];

bool request_keys_equal(const struct request_key *a, const struct request_key *b);
size_t request_key_hash(const struct request_key *key, unsigned int bits);

/* It searches by name, so ask once for each event and not for each sample. */
struct request_role request_role_of(const struct event_type *type);
/* For a sample whose event has a role. */
void request_step_read(struct request_step *step, struct request_role role,
		       const struct event_item *item);

#endif
