/* SPDX-License-Identifier: MIT */
/*
 * The link thread's surroundings, as a sink sees them: what there is to deliver, and how to wait
 * and write without missing news from the capture thread.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_SINK_IO_H
#define AUXTAP_AGENT_NODE_LINK_SINK_IO_H

#include "agent/node/link/handover.h"
#include "agent/node/link/link.h"
#include "agent/node/link/spool.h"
#include "platform/process/wait.h"

enum link_activity {
	LINK_WORKS, /* This includes a write to a disk, however long it takes. */
	LINK_AWAITS_FRAMES,
	LINK_AWAITS_DESTINATION,
};

struct sink_io {
	struct handover handover;
	_Atomic enum link_activity activity; /* Only for advice, so nothing is ordered by it. */

	/* These do not change once the link has started. */
	struct spool_folder *spool; /* NULL for none. */
	int link_wakeup, capture_wakeup;
	bool windows; /* It serves a flight recorder. */

	/* The rest belongs to the link thread. */
	struct delivery delivery;
	struct frame_ring empty_ring; /* The delivery's ring between two windows. */
	bool between_windows;	      /* The sink must return when a window is offered. */
	/* The sink must return at this time, or at its first error. CLOCK_NEVER for neither. */
	uint64_t deadline_ns;
};

/* Whether the delivery's ring will gain no more frames. A window's never does. */
bool sink_io_is_complete(const struct sink_io *io);
/* Whether it is complete, and all of its frames have been released. */
bool sink_io_is_drained(const struct sink_io *io);
/* Whether the sink must return now, whatever is left. */
bool sink_io_must_stop(const struct sink_io *io);

/* Call after releasing ring space. */
void sink_io_made_room(struct sink_io *io);

/*
 * Sleeps until the capture thread has news, fd (which may be -1) has one of events, or the
 * deadline. Returns whether fd is ready.
 */
bool sink_io_wait(struct sink_io *io, int fd, short events, uint64_t deadline_ns);

/* Writes all of span, waiting as need be. Returns 0, an error, or -ECANCELED if it must stop. */
int sink_io_write(struct sink_io *io, int fd, struct span span);

#endif
