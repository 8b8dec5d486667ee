/* SPDX-License-Identifier: MIT */
/* What really happened in a simulation, and what the collector's store says of it. */
#ifndef AUXTAP_TESTS_SIMULATION_OUTCOME_H
#define AUXTAP_TESTS_SIMULATION_OUTCOME_H

#include "proto/format/frame.h"
#include "proto/format/section.h"
#include "tests/helpers/simulation/schedule.h"

#define MAX_SAMPLES  8192
#define MAX_CAPTURES 128
#define MAX_FRAMES   4096 /* Of one session. */

struct sample {
	uint64_t time_ns, buffer_end; /* The second is its end's position in the kernel's buffer. */
	size_t session;
	unsigned int cpu;
	bool is_hit;
	bool is_lost;	      /* The kernel had no room for it. */
	bool is_unread;	      /* It was still in the kernel's buffer when the agent ended. */
	bool follows_signal;  /* A SIGUSR2 was waiting for the agent when it came. */
	bool follows_request; /* So was a FIRE. */
	unsigned int copies;  /* In the store. */
};

struct stored_capture {
	struct identity identity;
	size_t session;
	uint64_t offered_ns; /* When the link got it, or 0 if that was only after a restart. */
	uint64_t trigger_ns, end_ns; /* Or 0, if the store lacks that frame. */
	bool by_silence, by_signal, by_remote, by_reset, is_cut_short;
	char reason[8]; /* Its start. */
	uint64_t end_seq, frames, bytes;
	uint64_t listed_records; /* In its gaps. UINT64_MAX if one is of unknown size. */
	bool has_frame[MAX_FRAMES];
};

/* A FIRE of the collector. */
struct request {
	uint64_t time_ns;
	size_t session;
	char reason[8]; /* No other request has the same. */
	bool fired, is_busy;
	bool is_cut; /* The network or a kill may have cost it its answer. */
	struct capture_id id;
};

struct outcome {
	size_t sample_count, capture_count, request_count;
	struct request requests[MAX_SESSIONS * MAX_ACTIONS];
	uint64_t killed_ns[MAX_SESSIONS];
	struct sample samples[MAX_SAMPLES];
	struct stored_capture captures[MAX_CAPTURES];
};

/* Finds or adds the capture with this id. */
struct stored_capture *outcome_capture(struct outcome *outcome, const struct capture_id *id);
/* Takes in a frame that the collector has synced. */
void outcome_store(struct outcome *outcome, struct stored_capture *capture,
		   const struct frame_header *header, const uint8_t *body);

/*
 * Returns how many rules the outcome breaks, and prints the first breach of each. If only is not
 * NULL, it is the text of the one rule to check.
 */
unsigned int outcome_check(const struct outcome *outcome, const struct schedule *schedule,
			   const char *only);

#endif
