// SPDX-License-Identifier: MIT
#include "proto/base/endpoint.h"

#include <errno.h>

#include "proto/base/text.h"

#define DECIMAL 10

int endpoint_parse(struct endpoint *endpoint, const char *text)
{
	bool bracketed = text[0] == '[';
	const char *host = text + bracketed;
	size_t length = strcspn(host, bracketed ? "]" : ":/[]");
	const char *separator = bracketed ? "]:" : ":", *rest = host + length;
	uint64_t port;

	if (length >= sizeof(endpoint->host) || !starts_with(rest, separator))
		return -EINVAL;
	rest += strlen(separator);
	if (take_number(&rest, DECIMAL, &port) || *rest || port > UINT16_MAX)
		return -EINVAL;
	memcpy(endpoint->host, host, length);
	endpoint->host[length] = '\0';
	endpoint->port = (uint16_t)port;
	return 0;
}
