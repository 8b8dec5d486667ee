/* SPDX-License-Identifier: MIT */
/* Finds out what listens on a console, by pressing Enter and nothing else. */
#ifndef AUXTAP_AGENT_DESK_PULL_PROMPT_H
#define AUXTAP_AGENT_DESK_PULL_PROMPT_H

#include "agent/desk/pull/node_line.h"

enum prompt {
	PROMPT_NONE,
	PROMPT_SHELL,
	PROMPT_LOGIN,
	PROMPT_PASSWORD,
	PROMPT_LOADER,
	PROMPT_OTHER,
	PROMPT_RECEIVER, /* Ours, left behind by a pull that was killed. */
};

/* The prompt at which the console stands now. */
enum prompt prompt_pending(struct node_line *line);
/* Succeeds with PROMPT_SHELL or PROMPT_RECEIVER, and names anything else. */
enum status prompt_find(struct node_line *line, enum prompt *found);

#endif
