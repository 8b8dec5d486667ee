/* SPDX-License-Identifier: MIT */
/*
 * The flight recorder. The capture thread frees the ring's oldest frames itself, until a trigger
 * makes a window of them. The link then reads that window in place, as a ring of its own, while new
 * history grows behind it.
 *
 * Only the capture thread moves the state:
 *
 *   ARMED    History is overwritten. A trigger leads to AFTER.
 *   AFTER    The ring keeps what follows the trigger. When --after has passed, or that takes 3/8 of
 *            the ring, the sources are flushed and it is SEALED. At half the ring it is FULL.
 *   FULL     The window ends at its newest data. The sources are flushed, and anything older that
 *            they held is listed as lost. Then it is SEALED.
 *   SEALED   Nothing is kept while the link is busy with an earlier window. Then it is CLOSING.
 *   CLOSING  The last frames are written, and the link gets the window. Then it is ARMED.
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_FLIGHT_FLIGHT_H
#define AUXTAP_AGENT_NODE_SESSION_FLIGHT_FLIGHT_H

#include "agent/node/session/flight/mirror_row.h"
#include "agent/node/session/flight/names.h"
#include "agent/node/session/flight/trigger_matcher.h"
#include "agent/node/session/mode.h"
#include "proto/exchange/control.h"

#define FLIGHT_MIN_RING_BYTES (256 * KIB)

struct flight_settings {
	bool enabled, on_demand;
	struct trigger *triggers;
	uint64_t after_ns, holdoff_ns;
	uint64_t dumps; /* 0 for no limit. */
	struct mirror_place mirror;
};

enum flight_state {
	FLIGHT_ARMED,
	FLIGHT_AFTER,
	FLIGHT_FULL,
	FLIGHT_SEALED,
	FLIGHT_CLOSING,
};

/* What the ring holds that no window has yet. */
struct history {
	uint64_t at;		   /* The ring position of its oldest frame. */
	uint64_t since_ns;	   /* It has all that happened since then. */
	uint64_t refused_ns;	   /* When a piece was last left out. */
	uint64_t trace_refused_ns; /* The same for a trace, while the history was suspended. */
	bool suspended; /* A window fills the ring, so nothing is kept until that has gone. */
};

/*
 * A trigger that is due at a time fires only after the next drain. Data from after that time thus
 * enters the ring as history, and to discard it is a loss in the window.
 */
struct overdue {
	uint64_t due_ns;
	uint64_t at;  /* The ring position of the first piece with such data. */
	bool refused; /* One of those pieces was left out. */
};

/* The window that is open, or the last one. */
struct window {
	struct capture_id id;
	const char *trigger; /* What fired it, until the note of that is in the ring. */
	char reason[CONTROL_TEXT_SIZE];
	uint64_t trigger_at, trigger_ns;
	uint64_t end_ns; /* The time of its newest data, and then of its end. */
	bool has_commit; /* A tracer has delivered in full since the trigger. */
	bool announced, cut_short;
};

struct flight {
	struct run *run;
	const struct flight_settings *settings;
	struct recorder *recorder;
	struct trigger_matcher matcher;
	struct names names;

	enum flight_state state;
	struct history history;
	struct overdue overdue;
	/* The last trigger that was dated from before a drain, whose frames count as history. */
	uint64_t noticed_ns;
	struct window window;
	struct packer sample; /* The one that fired the window, if it fits. */
	uint64_t holdoff_until_ns;
	uint64_t skipped; /* Triggers since the last window. */

	bool delivering;
	struct frame_ring delivered; /* The window that the link is reading. */
	uint64_t most_windows, windows_with_gaps;
	uint32_t gap_causes; /* gap_cause_bit() of each gap in a window. */

	const struct mirror_ops *mirror_ops; /* NULL unless the ring is mirrored. */
	struct flight_mirror *mirror;
	bool recovering; /* The link has windows from before a reset to deliver, which go first. */
};

/* The hooks of the matcher and of the recorder. The context is the flight. */
void flight_fire(void *context, const struct cause *cause);
bool flight_divert(void *context, const struct piece *piece);
bool flight_admit(void *context, const struct piece *piece, size_t stored_bytes);

/* The same as flight_fire(), but returns false if the trigger is skipped. */
bool flight_open_window(struct flight *flight, const struct cause *cause);

/* These are the operations step and finish of mode.h. */
enum status flight_step(struct run *run, uint64_t drained_ns, uint64_t *deadline_ns);
void flight_finish(struct run *run, bool complete);
/* Whether it has made as many windows as it was asked for. */
bool flight_is_done(const struct run *run);

#endif
