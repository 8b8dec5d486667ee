/* SPDX-License-Identifier: MIT */
/* What a reader knows of the capture that it reads. */
#ifndef AUXTAP_AGENT_STORE_CAPTURE_H
#define AUXTAP_AGENT_STORE_CAPTURE_H

#include <limits.h>

#include "agent/store/event_table.h"
#include "proto/format/dating.h"
#include "proto/format/frame_meta.h"

struct capture {
	/* These fields are known as soon as the capture is open. */
	const char *name; /* Messages name the capture by its first file. */
	size_t files;
	char agent[NAME_MAX + 1]; /* Empty unless it lies in a store. */
	bool arriving;		  /* A collector is receiving it, or it is followed. */
	bool is_perf_data;
	bool has_id;
	uint32_t run;
	struct identity identity;
	struct description description;
	/* Some sections of the description are missing. The reader yields a gap for that. */
	bool description_damaged;
	struct event_table events;
	bool has_receipt;
	/*
	 * These come from the first of the files that has a receipt. They differ if it was sent on
	 * from one collector to another.
	 */
	struct receipt first_receipt, receipt;

	/* These fields are final only after the last piece has been read. */
	bool ended;   /* The end frame was read. */
	bool partial; /* The files are undamaged, but hold only a part of a longer capture. */
	bool damaged; /* A frame is missing or damaged in every copy. */
	uint64_t first_seq, frames;
	uint64_t stored_bytes; /* Duplicates and damage do not count. */
	uint64_t gaps;
	uint64_t last_ns;	   /* The time of the last frame. */
	uint64_t stepped_start_ns; /* See struct date_evidence. */
};

/* Whether every frame is there. A complete capture may still record gaps. */
static inline bool capture_is_complete(const struct capture *capture)
{
	return capture->ended && !capture->partial && !capture->damaged;
}

/* Returns the time since the capture's start, or 0 for a time before it. */
static inline uint64_t capture_since_start(const struct capture *capture, uint64_t time_ns)
{
	return time_ns - MIN(time_ns, capture->identity.start_ns);
}

static inline void capture_take_receipt(struct capture *capture, struct span meta)
{
	if (receipt_decode(&capture->receipt, meta))
		return;
	if (!capture->has_receipt)
		capture->first_receipt = capture->receipt;
	capture->has_receipt = true;
}

static inline void capture_take_note(struct capture *capture, const struct note *note)
{
	if (note->kind == NOTE_CLOCK_STEP)
		capture->stepped_start_ns =
			note->value - MIN(note->value, capture_since_start(capture, note->time_ns));
}

/* The capture must have its identity. */
static inline struct date_evidence capture_date_evidence(const struct capture *capture)
{
	return (struct date_evidence){ &capture->identity,
				       capture->has_receipt ? &capture->first_receipt : NULL,
				       capture_since_start(capture, capture->last_ns),
				       capture->stepped_start_ns };
}

/* It is final only after the last piece. With no identity, it is 0 by the node's clock. */
static inline struct date capture_date(const struct capture *capture)
{
	return capture->has_id ? date_capture(capture_date_evidence(capture)) : (struct date){ 0 };
}

/* Returns NULL if the capture's identity was lost to damage. */
static inline const char *capture_origin_name(const struct capture *capture)
{
	if (capture->is_perf_data)
		return "perf.data";
	if (!capture->has_id)
		return NULL;
	return capture->identity.origin == ORIGIN_REPLAY ? "replay" : "live";
}

#endif
