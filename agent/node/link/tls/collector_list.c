// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/collector_list.h"

#include <stdio.h>

#include "platform/base/random.h"

static bool parse_contact(struct contact *contact, const char *text, size_t length)
{
	size_t prefix = strlen(ROSTER_PREFIX), skipped = starts_with(text, ROSTER_PREFIX) * prefix;

	return snprintf(contact->name, sizeof(contact->name), ROSTER_PREFIX "%.*s",
			(int)(length - skipped), text + skipped) < (int)sizeof(contact->name) &&
	       !strchr(contact->name, ' ') &&
	       !endpoint_parse(&contact->endpoint, contact->name + prefix) &&
	       contact->endpoint.host[0] && contact->endpoint.port;
}

static enum status parse_contacts(struct collector_list *roster,
				  const struct link_settings *settings)
{
	const char *rest = settings->destination;

	do {
		struct contact *contact = &roster->contacts[roster->count];
		size_t length;

		rest += strspn(rest, " ");
		length = strcspn(rest, ",");
		if (roster->count == ROSTER_MAX_COLLECTORS)
			return misuse(
				"--output: more than %d collectors; put a balancer before them",
				ROSTER_MAX_COLLECTORS);
		if (!parse_contact(contact, rest, length))
			return misuse(
				"--output: got \"%s\", expected tls://HOST:PORT or tls://[IPV6]:PORT, "
				"with a port from 1 to 65535, or several with commas",
				settings->destination);
		contact->server_name =
			settings->server_name ? settings->server_name : contact->endpoint.host;
		roster->count++;
		rest += length;
	} while (*rest++);
	return STATUS_OK;
}

enum status collector_list_open(struct collector_list *roster, const struct link_settings *settings)
{
	enum status status = parse_contacts(roster, settings);
	uint16_t random;

	if (status)
		return status;
	if (settings->server_name && strlen(settings->server_name) >= HOST_NAME_SIZE)
		return misuse("--server-name: got \"%s\", expected at most %d characters",
			      settings->server_name, HOST_NAME_SIZE - 1);
	for (size_t i = 0; i < roster->count && !status; i++)
		status = resolver_open(&roster->contacts[i].resolver, &roster->contacts[i].endpoint,
				       &settings->user);
	random_fill(&random, sizeof(random));
	roster->current = &roster->contacts[random * roster->count / (UINT16_MAX + 1)];
	return status;
}

void collector_list_close(struct collector_list *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		resolver_close(&roster->contacts[i].resolver);
}

bool collector_list_move_on(struct collector_list *roster)
{
	if (++roster->current == roster->contacts + roster->count)
		roster->current = roster->contacts;
	if (++roster->failures == roster->count)
		roster->failures = 0;
	return !roster->failures;
}

bool collector_list_all_refuse(const struct collector_list *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		if (roster->contacts[i].standing != STANDING_REFUSING)
			return false;
	return true;
}
