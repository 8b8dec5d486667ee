/* SPDX-License-Identifier: MIT */
/* What the producer and the link thread share, and the calls of the link thread's side. */
#ifndef AUXTAP_AGENT_NODE_LINK_FEED_H
#define AUXTAP_AGENT_NODE_LINK_FEED_H

#include "agent/node/link/link.h"
#include "agent/node/link/spool.h"
#include "platform/process/wait.h"

struct feed {
	struct delivery delivery;
	struct spool_folder *spool; /* NULL for none. */
	int link_wakeup, producer_wakeup;
	atomic_bool room_wanted;
	atomic_bool ending;  /* The ring's head will not move again. */
	atomic_bool hurried; /* The producer waits for the link, so --linger counts. */
	atomic_bool closing; /* Nothing more will come at all. In flight mode, each window ends. */
	atomic_bool abandoned; /* The sink must return now, whatever is left. */

	/* Flight mode. */
	bool windows;
	struct delivery offer; /* The producer's to write while it is not busy. */
	atomic_bool busy;
	atomic_bool disarmed;	   /* The recorder ends by intent. */
	struct frame_ring nothing; /* The ring between two windows. */
	bool between_windows;	   /* The sink must return when one is offered. */
	uint64_t yield_ns; /* The sink must return then, or at its first trouble. Or CLOCK_NEVER. */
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
