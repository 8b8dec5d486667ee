/* SPDX-License-Identifier: MIT */
/* Where a capture's data comes from. Once it is open, a source neither allocates nor blocks. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_SOURCE_H
#define AUXTAP_AGENT_NODE_SOURCE_SOURCE_H

#include "agent/base/message.h"
#include "agent/node/recorder/recorder.h"
#include "platform/process/wait.h"

struct source;

struct source_ops {
	enum status (*start)(struct source *source, struct recorder *recorder);
	/* Fills in poll_count entries, and returns when to drain even if none becomes ready. */
	uint64_t (*arm)(struct source *source, struct pollfd *polls);
	/* Moves a bounded amount of data. */
	enum status (*drain)(struct source *source, const struct pollfd *polls);
	/* Moves what happened until then, on the capture's clock, and no more. May be NULL. */
	void (*drain_until)(struct source *source, uint64_t until_ns);
	/*
	 * Moves all that has happened, though the hardware may have to stop for that, and lists
	 * every loss so far. NULL for a source that holds nothing back.
	 */
	enum status (*flush)(struct source *source);
	/* Ends the tracing and moves what is left. May be NULL. */
	enum status (*stop)(struct source *source);
	void (*close)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	void *state;
	size_t poll_count;
	size_t names_bytes; /* In flight mode: about what its records of running tasks take. */
	unsigned int needs; /* enum need: what it takes once it has started. */
	uint64_t clock_offset_ns; /* From clock_steady_ns() to the clock of its data, at the start.
				   */
	bool finished;		  /* It will yield no more. */
	bool wants_room;	  /* It waits for the ring, as hardware cannot. */
};

#endif
