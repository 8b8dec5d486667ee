/* SPDX-License-Identifier: MIT */
/* Copies the selected entries of a PCIe trace as they are, and notes the place of each in the
 * whole. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_TLP_CUT_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_TLP_CUT_H

#include "agent/desk/decode/tlp_decoder.h"

/* Start from all zeros. It is large: keep it off the stack. */
struct tlp_cut {
	struct tlp_decoder *decoder;
	bool is_paired; /* The slice's readers will pair requests with completions. */
	uint64_t
		unbroken; /* A bit for each tracer that has not broken since its last kept entry. */
	struct piece whole; /* The piece that is being cut. */
	uint64_t offset;    /* Of its next entry. */
	uint8_t entries[FRAME_MAX_RAW_BYTES], places[FRAME_MAX_RAW_BYTES];
};

/* Pass every piece to this, each after tlp_cut_next() has returned false for the one before. */
enum status tlp_cut_take(struct tlp_cut *cut, const struct piece *piece);
/* Gives a FRAME_TLP_PLACES and the FRAME_AUX that goes after it, which last until the next call. */
bool tlp_cut_next(struct tlp_cut *cut, struct piece *places, struct piece *entries);
/* Whether the trace has come to a point within the selected entries and ticks. */
bool tlp_cut_is_within(const struct tlp_cut *cut);

#endif
