/* SPDX-License-Identifier: MIT */
/* Uploads the agent into a node's RAM. */
#ifndef AUXTAP_AGENT_DESK_PULL_PUSH_H
#define AUXTAP_AGENT_DESK_PULL_PUSH_H

#include "agent/desk/pull/shell_loop.h"

#define PUSH_MAX_BYTES (16 * MIB)

struct push_binary {
	const char *path;
	struct span content;
	const struct push_machine *machine;
};

/* Refuses what is no executable for a CPU that auxtap runs on. Free it even if this fails. */
enum status push_binary_load(struct push_binary *binary, const char *path);
void push_binary_free(struct push_binary *binary);

/* Leaves its path on the node in the loop's $A. With no folder, it looks for one. */
enum status push(struct shell_loop *loop, const struct push_binary *binary, const char *folder);

#endif
