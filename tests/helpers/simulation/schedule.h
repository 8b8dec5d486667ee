/* SPDX-License-Identifier: MIT */
/* A schedule is all that happens to a node in one simulation, drawn beforehand from a seed. */
#ifndef AUXTAP_TESTS_SIMULATION_SCHEDULE_H
#define AUXTAP_TESTS_SIMULATION_SCHEDULE_H

#include "proto/base/text.h"

#define CPUS	     2
#define MAX_SESSIONS 4
#define MAX_ACTIONS  16

#define FIRST_SEED_WITH_RESETS 1000000

/* To add one, give it a weight in schedule.c and an effect in world.c. */
enum action_kind {
	ACTION_BURST,	  /* Samples come faster than the agent can wake up. */
	ACTION_TRICKLE,	  /* Samples come while the agent runs. */
	ACTION_HIT,	  /* The trigger's tracepoint is hit. */
	ACTION_SIGNAL,	  /* SIGUSR2 */
	ACTION_FREEZE,	  /* The agent gets no CPU for a while. */
	ACTION_COLLECTOR, /* The collector changes its behaviour, and drops its connection. */
	ACTION_REMOTE, /* The collector sends a FIRE, if the agent is on standby and takes one. */
	ACTION_KINDS,
};

enum collector_kind {
	COLLECTOR_FAST,
	COLLECTOR_SLOW,
	COLLECTOR_ABSENT, /* Connections are refused. */
	COLLECTOR_SILENT, /* Connections are accepted, and never answered. */
	COLLECTOR_KINDS,
};

struct action {
	enum action_kind kind;
	uint64_t delay_ns;  /* After the action before it. */
	uint64_t length_ns; /* Of a trickle or a freeze. */
	unsigned int cpu, samples;
	enum collector_kind collector;
};

/* One run of record --flight. The next one is a restart on the same disk. */
struct session_schedule {
	size_t buffer_bytes, sample_bytes;
	uint64_t after_ns;
	uint64_t silence_ns; /* Of a second trigger on the same tracepoint, or 0 for none. */
	bool has_ring_file;
	bool takes_fire;    /* It has --trigger remote. */
	bool counts_losses; /* The kernel is 6.0 or later. */
	bool is_killed;	    /* With a mirror, by a reset. Otherwise it ends on SIGTERM. */
	/* If not 0, the reset comes in the middle of this write to the mirror. */
	unsigned int cut_write;
	enum collector_kind collector;
	uint64_t end_delay_ns;
	size_t action_count;
	struct action actions[MAX_ACTIONS];
};

struct schedule {
	bool compresses;
	bool has_mirror; /* In the place of ring files. */
	bool has_spool;
	size_t session_count;
	struct session_schedule sessions[MAX_SESSIONS];
};

/* The last session is always quiet and has a good collector, so that all that is left arrives. */
void schedule_draw(struct schedule *schedule, uint64_t *seed);

#endif
