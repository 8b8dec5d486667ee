/* SPDX-License-Identifier: MIT */
/* Accepts agents and deals them out to one loop for each core. */
#ifndef AUXTAP_AGENT_COLLECTOR_COLLECTOR_H
#define AUXTAP_AGENT_COLLECTOR_COLLECTOR_H

#include "agent/credentials.h"
#include "proto/endpoint.h"

struct collector_settings {
	struct endpoint listen;
	bool has_listen;
	const char *dir;
	struct credential_paths credentials;
};

/* Serves until SIGINT or SIGTERM. */
enum status collector_run(const struct collector_settings *settings);

#endif
