/* SPDX-License-Identifier: MIT */
/* How other threads reach a session, which only its own loop may touch. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_MAILBOX_H
#define AUXTAP_AGENT_DESK_COLLECTOR_MAILBOX_H

#include <stdbool.h>

#include "platform/base/lock.h"

enum news {
	NEWS_ARRIVED = 1 << 0,
	NEWS_JOB_DONE = 1 << 1,
	NEWS_CLAIM_GRANTED = 1 << 2,
	NEWS_REPLACED = 1 << 3,
	NEWS_STOPPING = 1 << 4,
};

struct mailbox {
	struct lock lock;
	int wakeup; /* Rings when the first mail comes. */
	struct mail *first, *last;
};

/* One for each session. News adds up in it until it is taken. */
struct mail {
	struct mailbox *box;
	void *owner;
	struct mail *next;
	unsigned int news;
};

void mail_post(struct mail *mail, enum news news);
/* Whether it is in the box, and so must not be freed. */
bool mail_waits(struct mail *mail);
/* The owner of the oldest mail, or NULL. */
void *mailbox_take(struct mailbox *box, unsigned int *news);

#endif
