/* SPDX-License-Identifier: MIT */
/* What a sample or a log line holds, as " name=value" pairs or as the members of a JSON object. */
#ifndef AUXTAP_AGENT_DESK_DECODE_EVENT_DETAILS_H
#define AUXTAP_AGENT_DESK_DECODE_EVENT_DETAILS_H

#include "agent/base/writer.h"
#include "agent/desk/decode/event_item.h"
#include "proto/perf/register_set.h"

/* Start with the first five set. It is large: keep it off the stack. */
struct event_details {
	struct writer *out;
	/* JSON leaves out the values that have their own column in the table of events. */
	bool as_json;
	/* Fields show their meanings and addresses their names. It leaves out the callchain. */
	bool is_pretty;
	/* Even so, a number that has no name is not turned into hexadecimal. */
	bool keeps_numbers;
	const struct register_set *registers; /* Or NULL. */

	bool has_member;
	char text[PERF_RECORD_MAX_BYTES + 1];
};

void event_details_write(struct event_details *details, const struct event_item *item);
/* The same for people, to whom a log line is "<LEVEL> TEXT". */
void event_details_write_text(struct event_details *details, const struct event_item *item);

/* Writes "ext4_sync_file+0x1c ([ext4])", or "0x7f3a10 (libc.so.6+0x9a10)" without a name. */
void write_place(struct writer *out, struct code_place place);

/* Like write_printable(), and quick for plain ASCII. */
void write_column(struct writer *out, const char *text, size_t width);

#endif
