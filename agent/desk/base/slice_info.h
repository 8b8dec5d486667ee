/* SPDX-License-Identifier: MIT */
/* What a slice says of itself in SECTION_SLICE: what it was cut from, and what it therefore lacks.
 */
#ifndef AUXTAP_AGENT_DESK_BASE_SLICE_INFO_H
#define AUXTAP_AGENT_DESK_BASE_SLICE_INFO_H

#include "agent/base/writer.h"
#include "agent/store/capture.h"

#define SLICE_TEXT_SIZE 1024
#define CUT_EVENT_NAME	"dummy" /* Each event that a slice leaves out gets this name. */

enum slice_flag {
	SLICE_HAS_WHOLE_ID = 1 << 0, /* A perf.data file has no id. */
	SLICE_ENDS_EARLY = 1 << 1,   /* The whole's events go on after it. */
	SLICE_SOME_TASKS = 1 << 2,   /* It has the samples of only some tasks. */
	SLICE_SOME_HITS = 1 << 3,    /* It lacks some samples even of the tasks that it has. */
	SLICE_SOME_TLPS = 1 << 4,    /* TLPs are left out between those that it has. */
	SLICE_UNPAIRED = 1 << 5, /* It may have a request without its completion, or the reverse. */
	SLICE_UNTIMED =
		1 << 6, /* Its TLPs have lost their numbers and times: see perf_features.c. */
};

/* It is all zeros for a capture that is no slice. */
struct slice_info {
	bool is_slice;
	struct capture_id whole_id;
	uint32_t flags;		   /* enum slice_flag */
	uint64_t start_ns;	   /* The time on the samples' clock that the whole counts from. */
	uint64_t first_ns, end_ns; /* The time that it covers, counted from start_ns. */
	uint64_t slowest_ticks;	   /* The longest that any completion in the whole took. */
	char selection[SLICE_TEXT_SIZE]; /* The options that cut it. */
};

struct slice_info slice_info_of(const struct capture *capture);
/* Puts the section, for description_pack(). The context is a struct slice_info. */
void slice_info_put(struct packer *packer, const void *context);
/* Writes, for example, "--task nginx of capture 3f9a...". */
void slice_info_write(const struct slice_info *info, struct writer *out);

#endif
