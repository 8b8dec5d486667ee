/* SPDX-License-Identifier: MIT */
/*
 * The records that name tasks and their maps, in a flight recorder. The ring would overwrite them,
 * so they are kept apart and repeated at the end of each window.
 *
 * Where samples are all that needs names, those records do not enter the ring at all, and tasks
 * that come and go cannot push the samples out. Only when a task that has samples in the ring must
 * be forgotten do its records go there, to be overwritten after those samples.
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_FLIGHT_NAMES_H
#define AUXTAP_AGENT_NODE_SESSION_FLIGHT_NAMES_H

#include "agent/node/recorder/recorder.h"
#include "proto/perf/task_records.h"

#define NAMES_TASK_BITS	  32768
#define NAMES_SAVED_BYTES 8192

struct names {
	struct task_records kept;
	struct recorder *recorder;
	bool apart;   /* The records stay out of the ring. */
	bool writing; /* The piece that the recorder has now is one of ours. */

	/*
	 * A bit for each task with a sample in this lap of the ring, and in the last. Tasks may
	 * share one.
	 */
	uint8_t sampled[2][NAMES_TASK_BITS / 8];
	uint64_t lap;
	size_t saved_bytes;
	uint8_t saved[NAMES_SAVED_BYTES]; /* On their way to the ring. */
};

/* For names whose first three fields are set. */
void names_start(struct names *names);
/* Sees each piece before it is compressed. Returns whether the ring can do without it. */
bool names_take(struct names *names, const struct piece *piece);
/* Writes all the records that are kept. */
void names_repeat(struct names *names);

#endif
