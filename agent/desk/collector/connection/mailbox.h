/* SPDX-License-Identifier: MIT */
/* How other threads reach a connection, which only its own loop may touch. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_MAILBOX_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_MAILBOX_H

#include <stdbool.h>

#include "platform/base/lock.h"

enum mail_flag {
	MAIL_ARRIVED = 1 << 0,
	MAIL_JOB_DONE = 1 << 1,
	MAIL_LOCK_GRANTED = 1 << 2,
	MAIL_REPLACED = 1 << 3,
	MAIL_STOPPING = 1 << 4,
	MAIL_FIRE = 1 << 5,
};

struct mailbox {
	struct lock lock;
	int wakeup; /* Becomes readable when the first mail is posted. */
	struct mail *first, *last;
};

/* Each connection has one. The flags that are posted add up in it until it is taken. */
struct mail {
	struct mailbox *box;
	void *owner;
	struct mail *next;
	unsigned int flags;
};

void mail_post(struct mail *mail, enum mail_flag flags);
/* Whether it is in the box, and so must not be freed. */
bool mail_waits(struct mail *mail);
/* Takes the oldest mail and returns its owner, or NULL if there is none. */
void *mailbox_take(struct mailbox *box, unsigned int *flags);

#endif
