/* SPDX-License-Identifier: MIT */
/*
 * The lines on a recorder's --socket. A client sends one request, and reads until the socket
 * closes. docs/internals/windows.md has more.
 *
 *   mark TEXT                ->  marked
 *   trigger [REASON]         ->  fired ID, and later safe; or busy
 *   copy MOST-BYTES [REASON] ->  the same, and between the two, copy BYTES and those bytes
 *
 * A collector's socket takes these. The fields of an answer are apart by tabs.
 *
 *   trigger GLOB [REASON]    ->  matched COUNT, and then for each recorder AGENT STATUS ID NOTE
 *   wait GLOB [REASON]       ->  the same, but each line comes once that window is in the store
 *
 * MACHINE follows NOTE where several machines use the agent's certificate.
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

/* Turns each end of a line in a request into a blank, but for the one that ends the request. */
void control_make_one_line(char *request);
/* Takes a line, and cuts off its end if it has one. Returns NULL, or what is wrong with it. */
const char *control_parse(struct control_request *request, char *line);

#define STORE_SOCKET_NAME ".socket" /* No agent's name starts with a dot. */
#define STORE_GLOB_SIZE	  256
#define STORE_LINE_SIZE	  (CONTROL_LINE_SIZE + STORE_GLOB_SIZE)

/* The texts point into the line. */
struct store_request {
	bool waits;
	const char *glob, *reason;
};

/* As control_parse(), for a collector's socket. */
const char *control_parse_store(struct store_request *request, char *line);

#endif
