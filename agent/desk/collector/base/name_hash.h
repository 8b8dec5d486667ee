/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_BASE_NAME_HASH_H
#define AUXTAP_AGENT_DESK_COLLECTOR_BASE_NAME_HASH_H

#include <string.h>

#include "proto/base/crc32c.h"

/* Spreads the names of agents, hosts and captures over buckets. */
static inline uint32_t name_hash(const char *name)
{
	return crc32c(0, name, strlen(name));
}

#endif
