/* SPDX-License-Identifier: MIT */
/* What a reader knows of the capture that it reads. */
#ifndef AUXTAP_AGENT_STORE_CAPTURE_H
#define AUXTAP_AGENT_STORE_CAPTURE_H

#include <limits.h>

#include "agent/store/event_table.h"
#include "proto/format/receipt.h"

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
	struct receipt receipt; /* It comes from the first of the files that has a receipt. */

	/* These fields are final only after the last piece has been read. */
	bool ended;   /* The end frame was read. */
	bool partial; /* The files are undamaged, but hold only a part of a longer capture. */
	bool damaged; /* A frame is missing or damaged in every copy. */
	uint64_t first_seq, frames;
	uint64_t stored_bytes; /* Duplicates and damage do not count. */
	uint64_t gaps;
	uint64_t last_ns; /* The time of the last frame. */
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
