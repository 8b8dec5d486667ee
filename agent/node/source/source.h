/* SPDX-License-Identifier: MIT */
/*
 * A source is where a capture's data comes from: one file with a row (plan/source_row.h) and these
 * operations. Once it is open, it neither allocates nor blocks.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_SOURCE_H
#define AUXTAP_AGENT_NODE_SOURCE_SOURCE_H

#include "agent/node/plan/event.h"
#include "agent/node/recorder/recorder.h"
#include "agent/store/description.h"
#include "platform/process/wait.h"

struct replay_settings {
	struct input *input; /* If set, path is already open, and the replay takes it over. */
	const char *path;
	uint64_t rate;	    /* Raw bytes a second, with no regard for the ring; 0 to wait for it. */
	uint64_t aux_bytes; /* With a rate: the AUX area that the trace goes through. 0 for none. */
	uint64_t loops;	    /* 0 is once. */
};

/* What a source is opened from. It has either a plan or a replay, which must outlive the source. */
struct source_setup {
	struct plan *plan;
	const struct replay_settings *replay;
	size_t piece_bytes;
	/* The recorder's time is that of the kernel's own stamps, which takes perf events. */
	bool has_kernel_clock;
	/* For the source to add to. */
	struct description *description;
	struct identity *identity;
};

struct source_cost {
	uint64_t kernel_bytes; /* Data rings, AUX areas and control pages, all locked. */
	uint64_t working_bytes;
	size_t buffers, descriptors; /* Of perf events. */
	size_t workers;
};

/* All but arm and drain may be NULL. Times are on the capture's clock, except arm's. */
struct source_ops {
	enum status (*start)(struct source *source);
	/*
	 * Fills in poll_count entries. Returns the time, on the steady clock, at which to drain
	 * even if none becomes ready.
	 */
	uint64_t (*arm)(struct source *source, struct pollfd *polls);
	/* Moves a bounded amount of data to the recorder. */
	enum status (*drain)(struct source *source, const struct pollfd *polls);
	/*
	 * The time of the oldest data that it holds and that would fire a trigger, or CLOCK_NEVER.
	 */
	uint64_t (*next_trigger_ns)(struct source *source);
	/* Moves what happened until then, and no more. */
	void (*drain_until)(struct source *source, uint64_t until_ns);
	/* A trigger has fired: switches on what --on-demand keeps off, until the next flush. */
	enum status (*demand)(struct source *source);
	/*
	 * Moves all that has happened until then, even if the hardware must stop for it, and lists
	 * every loss. It should leave what is later. until_ns may be CLOCK_NEVER.
	 */
	enum status (*flush)(struct source *source, uint64_t until_ns);
	/* Ends the tracing and moves what is left. */
	enum status (*stop)(struct source *source);
	void (*close)(struct source *source);
};

struct source {
	struct recorder *recorder; /* Set before start. */

	/* The source sets the rest. */
	const struct source_ops *ops;
	void *state;
	size_t poll_count;
	size_t trace_count;    /* The AUX areas that it drains. */
	size_t wanted_workers; /* By default, for a trace that no plan tells of. */
	size_t names_bytes;    /* In flight mode: about what its records of running tasks take. */
	unsigned int needs;    /* enum need: what it takes once it has started. */
	bool finished;	       /* What it traced has ended, and so does the recording. */
	bool wants_room;       /* It waits for room in the ring, as hardware cannot. */
};

#endif
