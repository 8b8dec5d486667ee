// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/capture_locks.h"

#include <string.h>

#include "agent/desk/collector/base/name_hash.h"

static struct capture_lock **bucket_of(struct capture_locks *capture_locks, const char *agent)
{
	return &capture_locks->buckets[name_hash(agent) % CAPTURE_LOCK_BUCKETS];
}

static struct capture_lock *next_for(struct capture_lock *from, const char *capture)
{
	while (from && strcmp(from->capture, capture) != 0)
		from = from->next;
	return from;
}

static size_t count_for(const struct capture_lock *from, const char *agent)
{
	size_t count = 0;

	for (; from; from = from->next)
		count += !strcmp(from->agent, agent);
	return count;
}

bool capture_lock_request(struct capture_locks *capture_locks, struct capture_lock *capture_lock,
			  const char *agent, const char *capture, struct mail *mail)
{
	struct capture_lock **at = bucket_of(capture_locks, agent);
	bool is_first, allowed;

	lock_take(&capture_locks->lock);
	is_first = !next_for(*at, capture);
	allowed = !is_first || count_for(*at, agent) < capture_locks->max_per_agent;
	if (allowed) {
		*capture_lock =
			(struct capture_lock){ .agent = agent, .capture = capture, .mail = mail };
		if (is_first)
			mail_post(mail, MAIL_LOCK_GRANTED);
		for (; *at; at = &(*at)->next)
			if (!strcmp((*at)->capture, capture))
				mail_post((*at)->mail, MAIL_REPLACED);
		*at = capture_lock;
	}
	lock_give(&capture_locks->lock);
	return allowed;
}

void capture_lock_release(struct capture_locks *capture_locks, struct capture_lock *capture_lock)
{
	struct capture_lock **at, *successor = NULL;

	if (!capture_lock->capture)
		return;
	at = bucket_of(capture_locks, capture_lock->agent);
	lock_take(&capture_locks->lock);
	if (next_for(*at, capture_lock->capture) == capture_lock)
		successor = next_for(capture_lock->next, capture_lock->capture);
	while (*at != capture_lock)
		at = &(*at)->next;
	*at = capture_lock->next;
	if (successor)
		mail_post(successor->mail, MAIL_LOCK_GRANTED);
	lock_give(&capture_locks->lock);
	capture_lock->capture = NULL;
}
