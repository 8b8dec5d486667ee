/* SPDX-License-Identifier: MIT */
/* The other end of a recorder's --socket. */
#ifndef AUXTAP_AGENT_NODE_SESSION_CONTROL_CLIENT_H
#define AUXTAP_AGENT_NODE_SESSION_CONTROL_CLIENT_H

#include "agent/base/message.h"
#include "agent/base/output_file.h"
#include "proto/exchange/control.h"

struct control_connection {
	const char *path;
	int fd;
	char line[CONTROL_LINE_SIZE]; /* The last answer, without its end. */
};

/*
 * Connects and sends "verb text". label names the text's origin. Close the descriptor either way.
 */
enum status control_ask(struct control_connection *connection, const char *path, const char *verb,
			const char *label, const char *text);
/*
 * Reads the next answer. Returns what follows word in it, or NULL once it has said what came
 * instead.
 */
const char *control_expect(struct control_connection *connection, const char *word);
/* Reads the answer "copy" and its bytes. */
enum status control_take_copy(struct control_connection *connection, struct writer *out);

#endif
