/* SPDX-License-Identifier: MIT */
/* Finds a collector's addresses. Looking a name up allocates and blocks, so a helper does it. */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_RESOLVER_H
#define AUXTAP_AGENT_NODE_LINK_TLS_RESOLVER_H

#include "agent/base/message.h"
#include "platform/net/socket.h"
#include "platform/sandbox/helper_process.h"

#define RESOLVER_MAX_ADDRESSES 8

struct lookup {
	size_t count;
	struct address addresses[RESOLVER_MAX_ADDRESSES];
	char failure[96]; /* Empty unless the last look-up failed. */
};

struct resolver {
	struct helper_process helper; /* None for an address. */
	bool asked;
	struct lookup found; /* A failed look-up leaves the earlier addresses. */
};

enum status resolver_open(struct resolver *resolver, const struct endpoint *endpoint,
			  const struct user *user);
/* Starts a look-up, unless one runs. Returns what turns readable at its end, or -1 for no need. */
int resolver_ask(struct resolver *resolver);
void resolver_take_answer(struct resolver *resolver);
void resolver_close(struct resolver *resolver);

#endif
