/* SPDX-License-Identifier: MIT */
/*
 * A piece is the decoded content of one numbered frame. Readers yield pieces, and a replay passes
 * them on.
 */
#ifndef AUXTAP_AGENT_STORE_PIECE_H
#define AUXTAP_AGENT_STORE_PIECE_H

#include "proto/codec/trace_kind.h"
#include "proto/format/frame.h"
#include "proto/format/frame_meta.h"

struct piece {
	uint8_t type;  /* enum frame_type */
	uint8_t flags; /* enum frame_flag */
	uint16_t source;
	/*
	 * This is the frame's number. Pieces of perf.data, and gaps that a reader finds, have none.
	 */
	uint64_t seq;
	uint64_t time_ns;
	struct aux_place place; /* FRAME_AUX */
	struct gap gap;		/* FRAME_GAP */
	struct note note;	/* FRAME_NOTE */
	/* The kernel's buffer was full, so records after these may have been lost. */
	bool overflowed;
	struct span data; /* Valid until the next piece is asked for. */
};

/* Whether the piece is about the recording itself, and holds no traced data. */
static inline bool piece_is_about_recording(const struct piece *piece)
{
	return piece->type == FRAME_NOTE || piece->type == FRAME_TRIGGER_HIT;
}

/* False for the end, and for a type that is newer than this reader. */
static inline bool piece_has_content(const struct piece *piece)
{
	return piece->type >= FRAME_RECORDS && piece->type <= FRAME_TLP_PLACES &&
	       piece->type != FRAME_END;
}

#define PIECE_MAX_META_BYTES MAX(MAX(AUX_PLACE_BYTES, NOTE_BYTES), GAP_BYTES)

/* The piece as a frame that has no run, number or time yet. It borrows meta. */
static inline struct frame piece_frame(const struct piece *piece,
				       uint8_t meta[PIECE_MAX_META_BYTES])
{
	struct frame frame = {
		.header = { .type = piece->type, .flags = piece->flags, .source = piece->source },
		.data = piece->data,
	};

	if (piece->type == FRAME_AUX) {
		aux_place_encode(&piece->place, meta);
		frame.meta = (struct span){ meta, AUX_PLACE_BYTES };
	} else if (piece->type == FRAME_NOTE) {
		note_encode(&piece->note, meta);
		frame.meta = (struct span){ meta, NOTE_BYTES };
	} else if (piece->type == FRAME_GAP) {
		gap_encode(&piece->gap, meta);
		frame.meta = (struct span){ meta, GAP_BYTES };
	}
	return frame;
}

static inline enum codec_hint piece_codec_hint(const struct piece *piece)
{
	return piece->type == FRAME_AUX	      ? trace_kind(piece->place.kind)->hint
	       : piece->type == FRAME_RECORDS ? CODEC_HINT_PERF_RECORDS
					      : CODEC_HINT_BYTES;
}

/* A gap that a reader finds, of which it knows neither the source nor the size. */
static inline struct piece piece_of_unknown_gap(enum gap_cause cause)
{
	return (struct piece){ .type = FRAME_GAP,
			       .gap = { .cause = (uint16_t)cause,
					.aux_offset = GAP_UNKNOWN,
					.aux_bytes = GAP_UNKNOWN,
					.records = GAP_UNKNOWN } };
}

static inline bool gap_has_source(const struct gap *gap)
{
	return gap->cause != GAP_DAMAGE && gap->cause != GAP_MISSING_TAIL;
}

/* Whether AUX data was lost, and not only records. */
static inline bool gap_breaks_trace(const struct gap *gap)
{
	return gap->aux_offset != GAP_UNKNOWN && gap->aux_bytes && gap->cause != GAP_KERNEL_LOSS;
}

/* Whether it says how much was lost. */
static inline bool gap_has_size(const struct gap *gap)
{
	return (gap->aux_bytes && gap->aux_bytes != GAP_UNKNOWN) ||
	       (gap->records && gap->records != GAP_UNKNOWN);
}

#endif
