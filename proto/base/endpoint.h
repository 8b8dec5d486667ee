/* SPDX-License-Identifier: MIT */
/* Hosts and ports as people write them. */
#ifndef AUXTAP_PROTO_BASE_ENDPOINT_H
#define AUXTAP_PROTO_BASE_ENDPOINT_H

#include "proto/base/bytes.h"

#define HOST_NAME_SIZE 254

struct endpoint {
	char host[HOST_NAME_SIZE]; /* With no brackets. It may be empty. */
	uint16_t port;
};

/* Takes HOST:PORT or [IPV6]:PORT. Returns 0 or -EINVAL. */
int endpoint_parse(struct endpoint *endpoint, const char *text);

#endif
