/* SPDX-License-Identifier: MIT */
/* Runs record on the node, and asks again for lines until its dump is whole. */
#ifndef AUXTAP_AGENT_DESK_PULL_FETCH_H
#define AUXTAP_AGENT_DESK_PULL_FETCH_H

#include "agent/base/output_file.h"
#include "agent/desk/pull/shell_loop.h"

/* Runs the loop's $A, or else the auxtap in the node's PATH. words ends in NULL. */
enum status fetch(struct shell_loop *loop, bool pushed, char *const *words,
		  struct output_file *file);

#endif
