/* SPDX-License-Identifier: MIT */
/* What the registers at a probe mean, by the traced architecture's calling convention. */
#ifndef AUXTAP_AGENT_DESK_DECODE_PROBE_HIT_H
#define AUXTAP_AGENT_DESK_DECODE_PROBE_HIT_H

#include "agent/desk/decode/event_item.h"
#include "proto/base/text.h"

#define MOST_ARGUMENTS 8

struct probe_hit {
	/*
	 * These are all the registers that may hold an argument, or the one with the return value.
	 * How many arguments the function takes is not known.
	 */
	uint64_t values[MOST_ARGUMENTS];
	size_t count;
	/* The stack pointer at the call's entry, which its return shares. 0 if it is not known. */
	uint64_t frame;
	bool has_other_registers; /* The user asked for more than a probe needs. */
};

/* It is empty unless the item is a probe's sample, with registers of a known convention. */
struct probe_hit probe_hit_of(const struct event_item *item);
/* "arg1" and so on, or "ret". */
const char *probe_value_name(const struct event_type *type, size_t index);
/* Small numbers are decimal, a kernel function's error has its name, and the rest is in hex. */
struct short_text probe_value_text(const struct event_type *type, uint64_t value);

#endif
