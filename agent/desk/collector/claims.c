// SPDX-License-Identifier: MIT
#include "agent/desk/collector/claims.h"

#include <string.h>

#include "proto/base/crc32c.h"

static struct claim **bucket_of(struct claims *claims, const char *agent)
{
	return &claims->buckets[crc32c(0, agent, strlen(agent)) % CLAIM_BUCKETS];
}

static struct claim *next_for(struct claim *from, const char *capture)
{
	while (from && strcmp(from->capture, capture) != 0)
		from = from->next;
	return from;
}

static size_t count_for(const struct claim *from, const char *agent)
{
	size_t count = 0;

	for (; from; from = from->next)
		count += !strcmp(from->agent, agent);
	return count;
}

bool claim_make(struct claims *claims, struct claim *claim, const char *agent, const char *capture,
		struct mail *mail)
{
	struct claim **at = bucket_of(claims, agent);
	bool is_first, allowed;

	lock_take(&claims->lock);
	is_first = !next_for(*at, capture);
	allowed = !is_first || count_for(*at, agent) < claims->max_per_agent;
	if (allowed) {
		*claim = (struct claim){ .agent = agent, .capture = capture, .mail = mail };
		if (is_first)
			mail_post(mail, NEWS_CLAIM_GRANTED);
		for (; *at; at = &(*at)->next)
			if (!strcmp((*at)->capture, capture))
				mail_post((*at)->mail, NEWS_REPLACED);
		*at = claim;
	}
	lock_give(&claims->lock);
	return allowed;
}

void claim_drop(struct claims *claims, struct claim *claim)
{
	struct claim **at, *heir = NULL;

	if (!claim->capture)
		return;
	at = bucket_of(claims, claim->agent);
	lock_take(&claims->lock);
	if (next_for(*at, claim->capture) == claim)
		heir = next_for(claim->next, claim->capture);
	while (*at != claim)
		at = &(*at)->next;
	*at = claim->next;
	if (heir)
		mail_post(heir->mail, NEWS_CLAIM_GRANTED);
	lock_give(&claims->lock);
	claim->capture = NULL;
}
