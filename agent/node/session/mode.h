/* SPDX-License-Identifier: MIT */
/*
 * A mode decides what of the ring goes to the link, and when: a stream, one shot, or flight
 * windows. Each is one file with a row, and a board's BOARD_MODES lists them in the order in which
 * they are tried.
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_MODE_H
#define AUXTAP_AGENT_NODE_SESSION_MODE_H

#include "agent/node/session/bottleneck.h"
#include "agent/node/session/ring_file.h"
#include "agent/node/session/session.h"

#define MODE_STATE_TEXT_SIZE 96

/* Why a trigger fires. All that it points to is only lent, except for the trigger's text. */
struct cause {
	const char *trigger; /* As the window will name it. */
	const char *reason;  /* NULL for none. */
	struct span sample;  /* The record of the hit, if it was one. */
	uint64_t time_ns;
	bool ignores_holdoff;
	bool is_late; /* Its time had passed before the drain that showed it to be due. */
};

/* Where the windows are, for whoever waits for one. They count from 1. */
struct window_progress {
	uint64_t offered; /* The last one that the link was given, */
	uint64_t at, end; /* and its place in the ring. */
	uint64_t safe;	  /* The last one that is delivered or spooled. */
	bool pinned;	  /* The one on offer is being copied, and must stay in the ring. */
};

/* What the session gives a mode to work with. */
struct run {
	struct session *session;
	struct recorder recorder;
	struct ring_file ring_file;
	struct delivery delivery;
	uint8_t *description_frames; /* The delivery's, but writable. */
	struct window_progress windows;
	struct bottleneck bottleneck;
	int stop_signals;
	void *state; /* The row's state_bytes, which start as zeros. */
};

/* In the order of a run. Those marked so are required, and the rest may be NULL. */
struct mode_row {
	size_t state_bytes;
	/* Ends the opening message, in place of how to stop. */
	const char *greeting;
	/* Required. */
	bool (*suits)(const struct session *session);
	/* The room that it needs for the tasks' names, given what the running tasks' take. */
	size_t (*names_bytes)(const struct session *session);
	/* What open maps besides that. */
	size_t (*other_bytes)(const struct plan *plan);
	/* For a dry run, in place of all that follows: refuses what open would. */
	enum status (*check)(struct run *run);
	/* Takes all its memory. The link has not started yet. */
	enum status (*open)(struct run *run);
	/* The link has started, and the sources have not. */
	void (*start)(struct run *run);

	/* After a drain that began at drained_ns, on the capture's clock. */
	void (*see_signal)(struct run *run, int number, uint64_t drained_ns);
	void (*see_exit)(struct run *run, const struct child *command, uint64_t drained_ns);
	/*
	 * Fires on request, and sets the id of window windows.offered + 1. Returns false if it is
	 * busy.
	 */
	bool (*fire)(struct run *run, const struct cause *cause, struct capture_id *id);
	/* Also sets when it must be called next, on the steady clock. */
	enum status (*step)(struct run *run, uint64_t drained_ns, uint64_t *deadline_ns);
	/* Whether the recording has all that it was asked for. */
	bool (*is_done)(const struct run *run);
	/* Whether the recording must go on although its command has ended. */
	bool (*is_busy)(const struct run *run);
	/* Required: the last words of the status line. */
	void (*show_state)(const struct run *run, char text[MODE_STATE_TEXT_SIZE]);

	/* Required: the sources have stopped, after a failure unless complete is set. */
	void (*finish)(struct run *run, bool complete);
	/* Required: the link has finished. Tells the user, and returns the exit status. */
	enum status (*summarise)(const struct run *run, enum status status);
	/* Required: whether the ring holds frames that the link should have delivered. */
	bool (*has_undelivered)(const struct run *run);
	void (*close)(struct run *run);
};

#endif
