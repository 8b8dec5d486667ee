/* SPDX-License-Identifier: MIT */
/* Finds the intact frames of one run in an input, in time linear in its length. */
#ifndef AUXTAP_AGENT_STORE_FRAME_SCAN_H
#define AUXTAP_AGENT_STORE_FRAME_SCAN_H

#include "agent/store/input.h"
#include "proto/format/frame.h"

/* Twice a frame, so that the window slides at most once for each frame's length. */
#define FRAME_SCAN_WINDOW_BYTES (2 * FRAME_MAX_BYTES)
/* How far to look for the first frame of something that may be no capture at all. */
#define FRAME_SCAN_FIRST_BYTES (64 * MIB)

/* Start from all zeros but the input. The first intact frame sets the run. */
struct frame_scan {
	struct input *input;
	struct frame_header header; /* Of the frame that was found last. */
	bool found;		    /* That frame is still at the start of the window. */
	bool run_known;
	bool growing;	      /* An unfinished tail is no damage, and the search stops before it. */
	bool other_version;   /* An intact header of another version was passed over. */
	uint64_t stray_bytes; /* Passed over, as part of no frame of the run. */
	uint64_t wasted_bytes; /* Summed in bodies that turned out damaged. */
};

/* Stops at the next frame, or stays at the one that was found. Returns false at the end. */
bool frame_scan_find(struct frame_scan *scan);
/* The body of the frame that was found. It stays in place until the next search. */
const uint8_t *frame_scan_body(const struct frame_scan *scan);
/* Goes past the frame that was found. To reject it counts its bytes as stray. */
void frame_scan_accept(struct frame_scan *scan);
void frame_scan_reject(struct frame_scan *scan);

#endif
