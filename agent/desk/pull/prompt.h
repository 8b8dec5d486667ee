/* SPDX-License-Identifier: MIT */
/* Finds out which program reads a console, by pressing Enter and nothing else. */
#ifndef AUXTAP_AGENT_DESK_PULL_PROMPT_H
#define AUXTAP_AGENT_DESK_PULL_PROMPT_H

#include "agent/desk/pull/node_console.h"

enum prompt {
	PROMPT_NONE,
	PROMPT_SHELL,
	PROMPT_LOGIN,
	PROMPT_PASSWORD,
	PROMPT_LOADER,
	PROMPT_OTHER,
	PROMPT_SHELL_LOOP, /* shell_loop.sh, left running by a pull that was killed. */
};

/* The prompt at which the console stands now. */
enum prompt prompt_pending(struct node_console *console);
/* Succeeds with PROMPT_SHELL or PROMPT_SHELL_LOOP, and reports any other as an error. */
enum status prompt_find(struct node_console *console, enum prompt *found);

#endif
