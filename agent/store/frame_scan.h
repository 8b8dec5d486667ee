/* SPDX-License-Identifier: MIT */
/* Finds the intact frames of one run in an input, in time linear in its length. */
#ifndef AUXTAP_AGENT_STORE_FRAME_SCAN_H
#define AUXTAP_AGENT_STORE_FRAME_SCAN_H

#include "agent/store/input.h"
#include "proto/format/frame.h"

/* The read buffer holds two frames, so its bytes are moved at most once per frame's length. */
#define FRAME_SCAN_BUFFER_BYTES (2 * FRAME_MAX_BYTES)
/* How far to look for the first frame of something that may be no capture at all. */
#define FRAME_SCAN_FIRST_BYTES (64 * MIB)

/* Start with only input set. The first intact frame decides which run is read. */
struct frame_scan {
	struct input *input;
	struct frame_header header; /* This is the header of the frame that was found last. */
	bool found;		    /* That frame is still at the start of the unread bytes. */
	bool run_known;
	/*
	 * The file is still being written. The scan stops before an unfinished last frame, and does
	 * not count it as damage.
	 */
	bool growing;
	bool other_version; /* An intact header of another version was passed over. */
	/* This counts the skipped bytes, which belong to no frame of the run. */
	uint64_t stray_bytes;
	/* This counts the bytes of bodies whose checksum turned out wrong. */
	uint64_t wasted_bytes;
};

/* Stops at the next frame, or stays at the one that was found. Returns false at the end. */
bool frame_scan_find(struct frame_scan *scan);
/* The body of the frame that was found. It stays in place until the next search. */
const uint8_t *frame_scan_body(const struct frame_scan *scan);
/* Both move past the frame that was found. Rejecting it also counts its bytes as stray. */
void frame_scan_accept(struct frame_scan *scan);
void frame_scan_reject(struct frame_scan *scan);

#endif
