/* SPDX-License-Identifier: MIT */
/* Lists the captures that match a filter, and reads only what it needs of each. */
#ifndef AUXTAP_AGENT_DESK_REPORT_INFO_SEARCH_H
#define AUXTAP_AGENT_DESK_REPORT_INFO_SEARCH_H

#include "agent/base/option.h"

struct search_filter {
	/* A capture matches if any of it lies from one to the other, both included. */
	uint64_t since_ns, until_ns;
	/* Any item of a list may match, and an empty list takes all. */
	struct text_list agents;   /* Globs. A capture that is in no store goes by its host. */
	struct text_list triggers; /* Parts of a trigger or of its reason, in either case. */
};

/* A capture that cannot be read hides no other, and is named. */
enum status search_captures(char *const *paths, size_t path_count,
			    const struct search_filter *filter, bool as_json);

#endif
