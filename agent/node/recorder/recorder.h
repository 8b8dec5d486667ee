/* SPDX-License-Identifier: MIT */
/*
 * The producer's side of the ring: compresses pieces into numbered frames, and accounts for every
 * one that does not fit. Part of the ring is kept back, so that the gaps and the end always do.
 */
#ifndef AUXTAP_AGENT_NODE_RECORDER_RECORDER_H
#define AUXTAP_AGENT_NODE_RECORDER_RECORDER_H

#include "agent/node/recorder/compress.h"
#include "proto/format/frame_ring.h"
#include "proto/format/pending_gaps.h"

#define RECORDER_MIN_RING_BYTES (128 * KIB)

struct recorder_totals {
	uint64_t aux_bytes, record_bytes; /* Raw, as far as they entered the ring. */
	uint64_t stored_bytes;
	uint64_t gaps, lost_aux_bytes, lost_records;
	uint32_t causes;   /* gap_cause_bit() of each. */
	bool lost_unknown; /* Some gap has no known size. */
};

struct recorder {
	struct frame_ring ring;
	struct recorder_totals totals;
	size_t piece_bytes; /* The most data in one piece. */
	uint32_t run;
	uint64_t next_seq;
	struct workers *workers;  /* For the sources to use. NULL if there are none. */
	uint64_t clock_offset_ns; /* From clock_steady_ns() to the capture's clock. */
	uint64_t log_offset_ns;	  /* From the clock of the kernel's log to it: 0 without -k. */
	/* Tells the consumer of new frames. May be NULL. */
	void (*wake)(void *context);
	void *wake_context;
	/* If set, it sees each piece once encoded. False leaves the piece out, with no gap. */
	bool (*admit)(void *context, const struct piece *piece, size_t stored_bytes);
	/* If set, it sees each piece first. True means that it has taken the piece itself. */
	bool (*divert)(void *context, const struct piece *piece);
	void *admit_context; /* For both. */
	/*
	 * No round is ever ended, so that perf holds every sample back until it has read all names.
	 */
	bool one_round;
	bool ended; /* Later pieces and losses lie past the capture's end, and are ignored. */
	bool between_windows; /* Losses belong to no flight window, and are ignored. */

	struct pending_gaps pending;
	bool round_ended;
	uint64_t woken_at;
	size_t memory_bytes;
	void *memory, *scratch;
	uint8_t *frame;
};

/* The piece size that suits a ring: several pieces must fit in it even if none compresses. */
size_t recorder_piece_bytes(size_t ring_bytes);
/* All that recorder_init() takes, the ring included. */
size_t recorder_memory_bytes(size_t ring_bytes);

/* With borrows_ring, the caller sets ring.storage before the first piece. Returns 0 or -ENOMEM. */
int recorder_init(struct recorder *recorder, bool borrows_ring, size_t ring_bytes, uint32_t run);
void recorder_free(struct recorder *recorder);

static inline uint64_t recorder_raw_bytes(const struct recorder *recorder)
{
	return recorder->totals.aux_bytes + recorder->totals.record_bytes;
}

uint64_t recorder_now(const struct recorder *recorder);
/* Whether a frame fits behind the gaps that wait, and still leaves the reserve. */
bool recorder_fits(const struct recorder *recorder, size_t stored_bytes);
/* What recorder_finish() would add now. */
size_t recorder_closing_bytes(const struct recorder *recorder);
/* Whether any piece would fit now. */
bool recorder_has_room(const struct recorder *recorder);

/*
 * Compresses a piece and commits it. Returns whether it was stored. A full ring drops it, and lists
 * that as a gap.
 */
bool recorder_add(struct recorder *recorder, const struct piece *piece);
/* The same, for a piece that a worker has compressed. */
bool recorder_add_compressed(struct recorder *recorder, const struct piece *piece,
			     struct compressed_piece frame);
/* Counts a piece as lost to a full ring. */
void recorder_drop(struct recorder *recorder, const struct piece *piece);
/* Lists a loss. If the gap has no occurrences it counts as one, and if it has no time it is now. */
void recorder_gap(struct recorder *recorder, uint16_t source, struct gap gap);

/* Returns whether it was stored. */
bool recorder_note(struct recorder *recorder, struct note note, const char *text);

/* Every kernel buffer has been drained once more. */
void recorder_end_round(struct recorder *recorder);
/* Writes the gaps that wait, if there is room, and wakes the consumer if anything is new. */
void recorder_flush(struct recorder *recorder);
/* Writes the gaps that wait and, for a capture that ran to its end, the end frame. */
void recorder_finish(struct recorder *recorder, bool complete, uint64_t end_ns);

#endif
