/* SPDX-License-Identifier: MIT */
/*
 * The data of a FRAME_TLP_PLACES. A TLP's number, time and latency follow from the entries before
 * it, which a slice may lack. This frame comes before each of a slice's PCIe frames and gives them.
 */
#ifndef AUXTAP_PROTO_FORMAT_TLP_PLACES_H
#define AUXTAP_PROTO_FORMAT_TLP_PLACES_H

#include "proto/pcie/ptt_clock.h"

#define TLP_PLACE_MAX_BYTES 40

/* The frame starts with this, and the places follow. */
struct tlp_places_head {
	uint8_t width;	   /* enum ptt_width */
	uint8_t clock;	   /* enum ptt_clock_kind */
	uint8_t is_broken; /* The trace breaks before the first entry. */
};

/* A TLP that has no place of its own follows the one before it, as in any trace. */
struct tlp_place {
	uint64_t index; /* Among the entries of the PCIe frame. */
	uint64_t entry, ticks;
	uint64_t latency; /* In ticks, plus one. It is 0 unless the slice lacks the request. */
};

/* Each is stored as its difference from the one before, which is all zeros for the first. */
void tlp_place_put(struct packer *packer, const struct tlp_place *before,
		   const struct tlp_place *place);
/* Moves the place on to the next. Returns false at the end. */
bool tlp_place_take(struct cursor *cursor, struct tlp_place *place);

#endif
