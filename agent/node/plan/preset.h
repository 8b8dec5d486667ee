/* SPDX-License-Identifier: MIT */
/*
 * The table of presets. A row lists what one question needs recorded, and a board's BOARD_PRESETS
 * lists the rows that it carries.
 */
#ifndef AUXTAP_AGENT_NODE_PLAN_PRESET_H
#define AUXTAP_AGENT_NODE_PLAN_PRESET_H

#include "agent/node/plan/event.h"

enum preset_flags {
	/* A preset is left out if the machine has none of the events that are marked so. */
	PRESET_ESSENTIAL = 1 << 0,
	PRESET_STACKS = 1 << 1,
};

struct preset_event {
	/* A tracepoint with no glob, or the name of a source. NULL ends a list. */
	const char *name;
	unsigned int flags;
};

struct preset_row {
	const char *name, *question;
	const struct preset_event *events;
	bool needs_symbols; /* Its answer names functions of the kernel. */
	bool samples_cpus;  /* It takes the default event, with stacks, as an essential one. */
	bool takes_tracers; /* It takes each tracer that sees a --device. */
};

/* Adds the presets of a list such as "stalls,disk" to a set, which has a bit for each row. */
enum status presets_choose(uint32_t *chosen, const char *list);

/* Adds what the chosen presets need, as far as this machine has it and the plan does not yet. */
enum status plan_add_presets(struct plan *plan);

#endif
