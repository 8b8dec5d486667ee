/* SPDX-License-Identifier: MIT */
/* The ways to encode and to check an upload, each for a node that has a certain tool. */
#ifndef AUXTAP_AGENT_DESK_PULL_PUSH_CODING_H
#define AUXTAP_AGENT_DESK_PULL_PUSH_CODING_H

#include "agent/desk/pull/shell_loop.h"

struct push_check {
	const char *tool; /* Prints the sum as its first word. NULL, in the last, for the shell. */
	line_summer *sum;
};

struct push_coding {
	const char *decode; /* A command that prints the bytes for the words in "$@". */
	/* Encodes as many bytes as fit in so many characters and a NUL, and returns how many. */
	size_t (*encode)(char *text, size_t chars, struct span bytes);
};

extern const struct push_check push_checks[]; /* The best first. */
extern const struct push_coding push_base64, push_escapes;
extern const struct push_coding push_numbers; /* The only one that the shell alone can check. */

line_summer sum_of_sha256sum;

#endif
