/* SPDX-License-Identifier: MIT */
/* The collectors that a destination names, and which of them is in use. */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_COLLECTOR_LIST_H
#define AUXTAP_AGENT_NODE_LINK_TLS_COLLECTOR_LIST_H

#include "agent/node/link/link.h"
#include "agent/node/link/tls/resolver.h"

#define TLS_SCHEME	"tls://"
#define MAX_COLLECTORS	8
#define CAUSE_TEXT_SIZE (WIRE_TEXT_SIZE + 32)

/* From the best to the worst. */
enum health {
	HEALTH_GOOD,
	HEALTH_FAILING,
	HEALTH_REFUSING, /* For good. */
};

struct collector_entry {
	const char *server_name;
	size_t address_index;
	enum health health;		      /* After the last attempt. */
	enum health reported_health;	      /* What was last said of the standby connection. */
	char reported_cause[CAUSE_TEXT_SIZE]; /* What was last said of a delivery, or empty. */
	char name[sizeof(TLS_SCHEME "[]:65535") + HOST_NAME_SIZE];
	struct endpoint endpoint;
	struct resolver resolver;
};

struct collector_list {
	struct collector_entry *current;
	size_t count;
	size_t failures; /* In this round. */
	struct collector_entry entries[MAX_COLLECTORS];
};

/* Starts from all zeros, and picks one at random. Close the list either way. */
enum status collector_list_open(struct collector_list *collectors,
				const struct link_settings *settings);
void collector_list_close(struct collector_list *collectors);

/* Leaves the current one for the next. Returns whether that ends a round. */
bool collector_list_move_on(struct collector_list *collectors);
bool collector_list_all_refuse(const struct collector_list *collectors);

#endif
