/* SPDX-License-Identifier: MIT */
/*
 * The flight recorder. The capture thread frees the ring's oldest frames itself, until a trigger
 * makes a window of them. The link then reads that window in place, as a ring of its own, while
 * new history grows behind it.
 *
 *   ARMED --trigger--> AFTER --time, or 3/8 of the ring--> SEALED --the link is free--> ARMED
 *                        '--half the ring--> FULL --the source is flushed--^
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_FLIGHT_H
#define AUXTAP_AGENT_NODE_SESSION_FLIGHT_H

#include "agent/node/link/link.h"
#include "agent/node/session/trigger_matcher.h"
#include "agent/node/source/source.h"
#include "proto/format/ring_image.h"

#define FLIGHT_MIN_RING_BYTES (256 * KIB)

struct flight_settings {
	bool enabled;
	struct trigger *triggers;
	uint64_t after_ns, holdoff_ns;
	uint64_t dumps; /* 0 for no limit. */
};

enum flight_state {
	FLIGHT_ARMED,
	FLIGHT_AFTER,
	FLIGHT_FULL,	/* The window takes no more. What comes from before its end is loss. */
	FLIGHT_SEALED,	/* The window has all its data and gaps, and what comes is not kept. */
	FLIGHT_CLOSING, /* Its last frames are being written. */
};

struct flight {
	const struct flight_settings *settings;
	struct recorder *recorder;
	struct source *source;
	struct link *link;
	struct identity identity;
	uint8_t *description_frames; /* Their identity is rewritten for each window. */
	struct delivery delivery;
	struct ring_image_window *kept_window; /* In the ring file, or NULL. */

	struct trigger_matcher matcher;
	enum flight_state state;
	uint64_t history_at, trigger_at; /* Ring positions. */
	uint64_t history_ns;		 /* The ring has all that happened since then. */
	uint64_t
		end_ns; /* The time of the newest data in the ring, and then of the window's end. */
	uint64_t refused_ns; /* When a piece was last left out. */
	const char *fired;   /* The trigger, until its note is in the ring. */
	uint64_t fired_ns, holdoff_until_ns;
	uint64_t skipped; /* Since the last window. */
	bool announced, cut_short;
	struct frame_ring window;
	bool delivering;
	bool blind; /* A window fills the ring, so there is no history until it has gone. */
	uint64_t windows, most_windows, windows_with_gaps;
	uint32_t gap_causes; /* gap_cause_bit() of each gap in a window. */
};

/* What the tasks' names take, for a source that starts with source_names_bytes of them. */
size_t flight_names_bytes(size_t ring_bytes, size_t source_names_bytes);

/* For a flight with its first four fields set and its matcher open. Takes the recorder's hook. */
void flight_start(struct flight *flight, const struct identity *identity,
		  uint8_t *description_frames, const struct delivery *delivery);
/* A trigger that the matcher cannot see. */
void flight_fire(struct flight *flight, const char *what, uint64_t time_ns);

/*
 * Call after each drain, with the capture's time before it. Sets when it must be called next, on
 * the steady clock.
 */
enum status flight_step(struct flight *flight, uint64_t drained_ns, uint64_t *deadline_ns);
/* Whether a trigger has fired whose window is not yet with the link. */
bool flight_has_window_open(const struct flight *flight);
/* Whether it has made as many windows as it was asked for. */
bool flight_is_done(const struct flight *flight);
uint64_t flight_history_ns(const struct flight *flight);

/* For a source that has stopped: hands an open window over, unless a signal ends the wait. */
void flight_land(struct flight *flight, int signals_fd);
/* Once the link has finished. Returns STATUS_LOSS if a window had a gap. */
enum status flight_summarise(const struct flight *flight);

#endif
