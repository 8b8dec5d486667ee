// SPDX-License-Identifier: MIT
#include "agent/collector/claims.h"

#include <string.h>

#include "proto/crc32c.h"

static struct claim **bucket_of(struct claims *claims, const char *capture)
{
	return &claims->buckets[crc32c(0, capture, strlen(capture)) % CLAIM_BUCKETS];
}

static struct claim *next_for(struct claim *from, const char *capture)
{
	while (from && strcmp(from->capture, capture) != 0)
		from = from->next;
	return from;
}

void claim_make(struct claims *claims, struct claim *claim, const char *capture, struct mail *mail)
{
	struct claim **at = bucket_of(claims, capture);

	*claim = (struct claim){ .capture = capture, .mail = mail };
	lock_take(&claims->lock);
	if (!next_for(*at, capture))
		mail_post(mail, NEWS_CLAIM_GRANTED);
	for (; *at; at = &(*at)->next)
		if (!strcmp((*at)->capture, capture))
			mail_post((*at)->mail, NEWS_REPLACED);
	*at = claim;
	lock_give(&claims->lock);
}

void claim_drop(struct claims *claims, struct claim *claim)
{
	struct claim **at, *heir = NULL;

	if (!claim->capture)
		return;
	at = bucket_of(claims, claim->capture);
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
