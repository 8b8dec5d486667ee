/* SPDX-License-Identifier: MIT */
/* Counters: the entries of SECTION_COUNTERS, and the readings that a FRAME_COUNTERS holds. */
#ifndef AUXTAP_PROTO_FORMAT_COUNTER_H
#define AUXTAP_PROTO_FORMAT_COUNTER_H

#include "proto/format/section.h"

/* These identify the readings in a capture. They lie next to those of the kernel's log. */
#define COUNTER_SOURCE	 (UINT16_MAX - 2)
#define COUNTER_EVENT_ID (((uint64_t)1 << 62) + 1)

#define MAX_COUNTERS	      1024
#define COUNTER_READING_BYTES 40
#define COUNTER_ANY_CPU	      UINT32_MAX

enum counter_flag {
	/* Its value is a level, such as the bytes in a cache, and no running total. */
	COUNTER_SNAPSHOT = 1 << 0,
};

struct counter_entry {
	char name[SECTION_NAME_SIZE];
	char unit[32];	/* Of a count times the scale. Empty for a plain number. */
	char scale[64]; /* A number as sysfs spells it, such as "2.5e-10". Empty for 1. */
	uint32_t flags; /* enum counter_flag */
	uint64_t interval_ns;
};

/*
 * The last three are running totals, so that no reading needs another, and a lost one costs only
 * detail. What was counted between two readings of a counter on a CPU is their difference.
 */
struct counter_reading {
	uint64_t time_ns;
	uint32_t counter; /* Its place in SECTION_COUNTERS. */
	uint32_t cpu;	  /* COUNTER_ANY_CPU for the sum of the traced tasks. */
	uint64_t value;
	/* It ran for less time than it was enabled if it had to share the hardware. */
	uint64_t enabled_ns, running_ns;
};

void counter_entry_put(struct packer *packer, const struct counter_entry *entry);
void counter_reading_put(struct packer *packer, const struct counter_reading *reading);

/* These return false at the end of the bytes, or where those are cut short. */
bool counter_entry_take(struct cursor *cursor, struct counter_entry *entry);
bool counter_reading_take(struct cursor *cursor, struct counter_reading *reading);

#endif
