/* SPDX-License-Identifier: MIT */
/* Searches the names that -e takes on this machine. */
#ifndef AUXTAP_AGENT_NODE_PLAN_EVENT_NAMES_H
#define AUXTAP_AGENT_NODE_PLAN_EVENT_NAMES_H

#include "agent/base/message.h"

struct event_name {
	const char *row; /* Of the PMU table. */
	char name[];
};

struct event_names {
	struct event_name **found; /* By row and name, each once. */
	size_t count;
};

/*
 * A pattern is a glob for the whole name, or a word to find in it, in either case. Where tracefs
 * cannot be read it fails, but still has the other names. Free them whatever it returns.
 */
enum status event_names_find(struct event_names *names, char *const *patterns);
void event_names_free(struct event_names *names);

#endif
