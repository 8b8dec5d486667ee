// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/resolver.h"

#include <stdio.h>

#include "platform/fs/file.h"
#include "proto/base/text.h"

static void note_failure(struct lookup *lookup, const char *cause)
{
	snprintf(lookup->failure, sizeof(lookup->failure), "cannot look up its name: %s", cause);
}

static void look_up(struct lookup *lookup, const struct endpoint *endpoint)
{
	const char *cause;
	int count;

	memset(lookup, 0, sizeof(*lookup));
	count = socket_resolve(endpoint, lookup->addresses, RESOLVER_MAX_ADDRESSES, &cause);
	if (count < 0)
		note_failure(lookup, cause);
	else
		lookup->count = (size_t)count;
}

static void serve(int channel, const void *endpoint)
{
	struct lookup lookup;
	char request;

	while (file_read_some(channel, &request, sizeof(request)) > 0) {
		look_up(&lookup, endpoint);
		file_write(channel, &lookup, sizeof(lookup));
	}
}

enum status resolver_open(struct resolver *resolver, const struct endpoint *endpoint,
			  const struct user *user)
{
	struct endpoint inherited = *endpoint;
	uint8_t ip[IP_MAX_BYTES];
	int error = 0;

	if (ip_parse(endpoint->host, ip))
		look_up(&resolver->found, endpoint);
	else
		error = helper_process_fork(&resolver->helper, user, serve, &inherited);
	if (error)
		return fail("cannot start a process to look up \"%s\": %s; give an address, with "
			    "--server-name",
			    endpoint->host, error_text(error));
	return STATUS_OK;
}

int resolver_ask(struct resolver *resolver)
{
	if (!resolver->helper.pid)
		return -1;
	if (!resolver->asked)
		socket_write(resolver->helper.channel, "", 1);
	resolver->asked = true;
	return resolver->helper.channel;
}

void resolver_take_answer(struct resolver *resolver)
{
	struct lookup answer;

	resolver->asked = false;
	if (socket_read(resolver->helper.channel, &answer, sizeof(answer)) != sizeof(answer) ||
	    answer.count > RESOLVER_MAX_ADDRESSES) {
		note_failure(&resolver->found, "the process for that has ended");
		return;
	}
	answer.failure[sizeof(answer.failure) - 1] = '\0';
	if (answer.count)
		resolver->found = answer;
	else
		memcpy(resolver->found.failure, answer.failure, sizeof(answer.failure));
}

void resolver_close(struct resolver *resolver)
{
	helper_process_close(&resolver->helper);
}
