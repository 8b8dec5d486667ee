/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <linux/kobject.h>
#include <linux/perf_event.h>

#define SHARED_SINK_ID	0x5ca1ab1e
#define PRIVATE_SINK_ID 0x0ddba115
#define TRBE_SINK_ID	0x7eb1e000

struct sysfs_text {
	const char *path, *text;
};

/* What sets one PMU's stand-in apart. */
struct role {
	const char *name;
	const struct sysfs_text *files; /* Ends in an empty one. */
	u32 record_bytes;		/* A commit is a multiple of this. */
	/*
	 * If set, no commit passes the area's end. With this much or less left before it, the
	 * driver clears what could hold records, and skips all of it without an AUX record.
	 */
	u32 end_margin;
	u32 address_filters;
	int (*check_filters)(struct list_head *filters);
	u64 valid_config;
	bool needs_period;
	bool has_sinks; /* It announces trace ids, and commits only when stopped, but to a TRBE. */
};

/* Those of this architecture. Ends in an empty one. */
extern const struct role roles[];

/* Creates read-only files, and the folders in their paths, for good. */
int add_sysfs_texts(struct kobject *top, const struct sysfs_text *files);

#endif
