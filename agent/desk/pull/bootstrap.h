/* SPDX-License-Identifier: MIT */
/* Gets the first script into a root shell, over a console that may drop characters. */
#ifndef AUXTAP_AGENT_DESK_PULL_BOOTSTRAP_H
#define AUXTAP_AGENT_DESK_PULL_BOOTSTRAP_H

#include "agent/desk/pull/node_console.h"

/*
 * Starts script with sh. Returns false if the console became unusable, or never echoed a line
 * whole. True does not prove that the script runs, only that no damaged version of it does.
 */
bool bootstrap_script(struct node_console *console, const char *script);
/* Removes the variables that bootstrap_script() left in the shell. */
void bootstrap_clean_up(struct node_console *console);

#endif
