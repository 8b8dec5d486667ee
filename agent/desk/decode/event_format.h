/* SPDX-License-Identifier: MIT */
/* A tracepoint's fields, with what their types, their names and the print fmt say of each. */
#ifndef AUXTAP_AGENT_DESK_DECODE_EVENT_FORMAT_H
#define AUXTAP_AGENT_DESK_DECODE_EVENT_FORMAT_H

#include "proto/perf/print_format.h"

#define EVENT_MAX_FIELDS 256  /* Of one tracepoint. */
#define FIELD_MAX_NAMES	 4096 /* Of one field's values. The rest are shown raw. */

/* The fields that the report looks at, whichever tracepoint has them. */
enum known_field {
	KNOWN_ADAPTER_NR,
	KNOWN_ADDR,
	KNOWN_CALL_ARGS,
	KNOWN_CID,
	KNOWN_CTRL_ID,
	/* This is the first dev_t or text field with a name such as dev, disk or devname. */
	KNOWN_DEVICE,
	KNOWN_ERROR, /* error, ret, res or status */
	KNOWN_FLAGS,
	KNOWN_MSG_NR,
	KNOWN_NR_MSGS,
	KNOWN_NR_SECTOR,
	KNOWN_OPCODE,
	KNOWN_QID,
	KNOWN_RWBS,
	KNOWN_SECTOR,
	KNOWN_SEVERITY,
	KNOWN_TLP_HEADER,
	KNOWN_TLP_HEADER_VALID,
	KNOWN_FIELDS,
};

enum field_style {
	STYLE_NUMBER,
	STYLE_POINTER,
	STYLE_DEV_T,
	STYLE_TEXT,
	STYLE_BYTES,
	STYLE_LIST,
};

/* What a field's name says about it, where the print fmt shows a plain number. */
enum field_role {
	ROLE_NONE,
	ROLE_ERROR,
	ROLE_CALL,	  /* A system call's number, in the numbering of the task that makes it. */
	ROLE_NATIVE_CALL, /* The same, where it is always the kernel's own numbering. */
	ROLE_CALL_RESULT,
	ROLE_PROBED_CODE, /* Where a kprobe or a uprobe was hit. */
};

/* The table of a __print_flags() or __print_symbolic(): see struct field_use. */
struct value_names {
	uint64_t mask, suffix_mask;
	struct span if_zero, if_unnamed, suffix;
	size_t count;
	struct value_name {
		uint64_t value; /* As event_field_key() gives it. */
		struct span name;
	} entries[];
};

struct event_field {
	struct tracepoint_field layout;
	uint8_t style; /* enum field_style */
	uint8_t element_bytes;
	uint8_t use;		   /* enum field_use_kind */
	uint8_t role;		   /* enum field_role */
	struct value_names *names; /* Or NULL. */
	/* If there is a guard, and its value is not guard_value, other_names hold instead. */
	const struct event_field *guard;
	uint64_t guard_value;
	struct value_names *other_names;
	/*
	 * The kernel fills only the start of some arrays, and the rest is what an earlier event
	 * left. The length counts the filled elements. Without one, none is filled.
	 */
	bool is_partly_filled;
	const struct event_field *length;
};

struct event_format {
	char name[2 * TRACEPOINT_WORD_SIZE]; /* "block:block_rq_issue" */
	size_t field_count;
	const struct event_field *known[KNOWN_FIELDS]; /* Each may be NULL. */
	struct event_field fields[];		       /* Without the common ones. */
};

/*
 * Takes the fields out of the budget in fields_left. Returns NULL if there are too many or memory
 * runs out, and the event is then shown as raw bytes.
 */
struct event_format *event_format_compile(const struct tracepoint_format *parsed,
					  const char *system, size_t *fields_left);
void event_format_free(const struct event_format *format); /* It takes NULL too. */

/* Like tracepoint_field_bytes(), but an array ends where the kernel stopped filling it. */
struct span event_field_bytes(const struct event_field *field, struct span raw);

/* Makes a 32-bit field's -1 and 0xffffffff the same number, since a table may have either. */
uint64_t event_field_key(const struct event_field *field, uint64_t value);

#endif
