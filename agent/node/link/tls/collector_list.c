// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/collector_list.h"

#include <stdio.h>

#include "platform/base/random.h"

static bool parse_collector(struct collector_entry *collector, const char *text, size_t length)
{
	size_t prefix = strlen(TLS_SCHEME), skipped = starts_with(text, TLS_SCHEME) * prefix;

	return snprintf(collector->name, sizeof(collector->name), TLS_SCHEME "%.*s",
			(int)(length - skipped), text + skipped) < (int)sizeof(collector->name) &&
	       !strchr(collector->name, ' ') &&
	       !endpoint_parse(&collector->endpoint, collector->name + prefix) &&
	       collector->endpoint.host[0] && collector->endpoint.port;
}

static enum status parse_collectors(struct collector_list *collectors,
				    const struct link_settings *settings)
{
	const char *rest = settings->destination;

	do {
		struct collector_entry *collector = &collectors->entries[collectors->count];
		size_t length;

		rest += strspn(rest, " ");
		length = strcspn(rest, ",");
		if (collectors->count == MAX_COLLECTORS)
			return misuse(
				"--output: more than %d collectors; put a balancer before them",
				MAX_COLLECTORS);
		if (!parse_collector(collector, rest, length))
			return misuse(
				"--output: got \"%s\", expected tls://HOST:PORT or tls://[IPV6]:PORT, "
				"with a port from 1 to 65535, or several with commas",
				settings->destination);
		collector->server_name =
			settings->server_name ? settings->server_name : collector->endpoint.host;
		collectors->count++;
		rest += length;
	} while (*rest++);
	return STATUS_OK;
}

enum status collector_list_open(struct collector_list *collectors,
				const struct link_settings *settings)
{
	enum status status = parse_collectors(collectors, settings);
	uint16_t random;

	if (status)
		return status;
	if (settings->server_name && strlen(settings->server_name) >= HOST_NAME_SIZE)
		return misuse("--server-name: got \"%s\", expected at most %d characters",
			      settings->server_name, HOST_NAME_SIZE - 1);
	for (size_t i = 0; i < collectors->count && !status; i++)
		status = resolver_open(&collectors->entries[i].resolver,
				       &collectors->entries[i].endpoint, &settings->user);
	random_fill(&random, sizeof(random));
	collectors->current = &collectors->entries[random * collectors->count / (UINT16_MAX + 1)];
	return status;
}

void collector_list_close(struct collector_list *collectors)
{
	for (size_t i = 0; i < collectors->count; i++)
		resolver_close(&collectors->entries[i].resolver);
}

bool collector_list_move_on(struct collector_list *collectors)
{
	if (++collectors->current == collectors->entries + collectors->count)
		collectors->current = collectors->entries;
	if (++collectors->failures == collectors->count)
		collectors->failures = 0;
	return !collectors->failures;
}

bool collector_list_all_refuse(const struct collector_list *collectors)
{
	for (size_t i = 0; i < collectors->count; i++)
		if (collectors->entries[i].health != HEALTH_REFUSING)
			return false;
	return true;
}
