/* SPDX-License-Identifier: MIT */
/*
 * The lines on a recorder's --socket. A client sends one request, and reads until the socket
 * closes. docs/control.md has more.
 *
 *   mark TEXT                ->  marked
 *   trigger [REASON]         ->  fired ID, and later safe; or busy
 *   copy MOST-BYTES [REASON] ->  the same, and between the two, copy BYTES and those bytes
 *
 * "error TEXT" may take the place of any answer, and is the last.
 */
#ifndef AUXTAP_PROTO_EXCHANGE_CONTROL_H
#define AUXTAP_PROTO_EXCHANGE_CONTROL_H

#include "proto/base/bytes.h"

#define CONTROL_TEXT_SIZE 512 /* A reason or a mark, with its NUL. */
#define CONTROL_LINE_SIZE (CONTROL_TEXT_SIZE + 32)

enum control_verb {
	CONTROL_MARK,
	CONTROL_TRIGGER,
	CONTROL_COPY,
};

struct control_request {
	enum control_verb verb;
	uint64_t most_bytes; /* Of a copy. 0 for no limit. */
	const char *text;    /* It points into the line, and may be empty. */
};

/* Takes a line with or without its end, which it cuts off. Returns NULL, or what is wrong with it.
 */
const char *control_parse(struct control_request *request, char *line);

#endif
