/* SPDX-License-Identifier: MIT */
/* The rows of slices and the counters that Perfetto shows under a capture's name. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_TRACKS_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_TRACKS_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/export/perfetto/timeline.h"

#define TRACK_NAME_SIZE 160

struct tracks {
	struct timeline *timeline;
	uint64_t group; /* The parent of all others. */
	struct keyed_rows rows;
	bool out_of_memory;
};

struct slice {
	const char *row, *category, *name;
	uint64_t time_ns, end_ns; /* If these are equal, it is drawn as an arrowhead. */
	/* Pairs of a name and a value, and then NULL. A value that is NULL or empty is left out. */
	const char *const *details;
};

void tracks_open(struct tracks *tracks, struct timeline *timeline);
void tracks_close(struct tracks *tracks);

/* Slices may overlap. They are packed best if they come in the order of their ends. */
void tracks_add_slice(struct tracks *tracks, const struct slice *slice);

/* Returns the counter's track. A value holds until the next. */
uint64_t tracks_add_counter(struct tracks *tracks, const char *name);
void tracks_set_counter(struct tracks *tracks, uint64_t track, uint64_t time_ns, double value);

#endif
