/* SPDX-License-Identifier: MIT */
/* The collectors that a destination names, and whose turn it is. */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_COLLECTOR_LIST_H
#define AUXTAP_AGENT_NODE_LINK_TLS_COLLECTOR_LIST_H

#include "agent/node/link/link.h"
#include "agent/node/link/tls/resolver.h"

#define ROSTER_PREFIX	      "tls://"
#define ROSTER_MAX_COLLECTORS 8
#define ROSTER_CAUSE_SIZE     (WIRE_TEXT_SIZE + 32)

/* From the best to the worst. */
enum standing {
	STANDING_GOOD,
	STANDING_FAILING,
	STANDING_REFUSING, /* For good. */
};

struct contact {
	const char *server_name;
	size_t address_index;
	enum standing standing;		 /* After the last attempt. */
	enum standing standby_told;	 /* What was last said of the standby connection. */
	char trouble[ROSTER_CAUSE_SIZE]; /* What was last said of a delivery, or empty. */
	char name[sizeof(ROSTER_PREFIX "[]:65535") + HOST_NAME_SIZE];
	struct endpoint endpoint;
	struct resolver resolver;
};

struct collector_list {
	struct contact *current;
	size_t count;
	size_t failures; /* In this round. */
	struct contact contacts[ROSTER_MAX_COLLECTORS];
};

/* Starts from all zeros, and picks one at random. Close the roster either way. */
enum status collector_list_open(struct collector_list *roster,
				const struct link_settings *settings);
void collector_list_close(struct collector_list *roster);

/* Leaves the current one for the next. Returns whether that ends a round. */
bool collector_list_move_on(struct collector_list *roster);
bool collector_list_all_refuse(const struct collector_list *roster);

#endif
