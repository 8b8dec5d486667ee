/* SPDX-License-Identifier: MIT */
/* Accepts connections, and hands each to one of the event loops, of which each core has one. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_COLLECTOR_H
#define AUXTAP_AGENT_DESK_COLLECTOR_COLLECTOR_H

#include "agent/base/credentials.h"
#include "agent/desk/collector/connection/connection.h"
#include "agent/desk/collector/storage/housekeeping.h"
#include "platform/sandbox/privilege.h"
#include "proto/base/endpoint.h"

#define MAX_CONNECTIONS 16384

struct listening {
	bool given;
	struct endpoint endpoint;
};

struct collector_settings {
	struct listening agents, metrics;
	const char *dir;
	struct credential_paths credentials;
	const char *crl;
	uint64_t max_captures; /* At once, from one agent. 0 for the default. */
	struct segment_limits limits;
	struct retention retention;
	struct shipping_settings shipping;
	struct user user;
};

/* Serves until SIGINT or SIGTERM. SIGHUP reloads the certificates. */
enum status collector_run(const struct collector_settings *settings);

#endif
