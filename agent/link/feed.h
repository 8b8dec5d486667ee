/* SPDX-License-Identifier: MIT */
/* What the producer and the link thread share, and the calls of the link thread's side. */
#ifndef AUXTAP_AGENT_LINK_FEED_H
#define AUXTAP_AGENT_LINK_FEED_H

#include "agent/link/link.h"
#include "agent/link/spool.h"
#include "platform/wait.h"

struct feed {
	struct delivery delivery;
	struct spool_folder *spool; /* NULL for none. */
	int link_bell, producer_bell;
	atomic_bool room_wanted;
	atomic_bool ending;    /* The ring's head will not move again. */
	atomic_bool abandoned; /* The sink must return now, whatever is left. */
};

/* Whether the producer has ended and everything it made has been released. */
bool feed_exhausted(const struct feed *feed);

/* Call after releasing ring space. */
void feed_made_room(struct feed *feed);

/*
 * Sleeps until the producer has news, fd (which may be -1) has one of events, or the deadline.
 * Returns whether fd is ready.
 */
bool feed_wait(struct feed *feed, int fd, short events, uint64_t deadline_ns);

/* Writes all of span, waiting as need be. Returns 0, an error, or -ECANCELED once abandoned. */
int feed_write(struct feed *feed, int fd, struct span span);

#endif
