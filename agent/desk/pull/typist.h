/* SPDX-License-Identifier: MIT */
/* Types at a root shell over a line that drops characters, where no checksum helps yet. */
#ifndef AUXTAP_AGENT_DESK_PULL_TYPIST_H
#define AUXTAP_AGENT_DESK_PULL_TYPIST_H

#include "agent/desk/pull/node_line.h"

/*
 * Starts script with sh. Returns false if the line became unusable or its echo never came back
 * whole. True is no proof that the script runs, but no other version of it does.
 */
bool typist_launch(struct node_line *line, const char *script);
/* Removes the variables that typist_launch() left in the shell. */
void typist_tidy(struct node_line *line);

#endif
