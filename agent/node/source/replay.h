/* SPDX-License-Identifier: MIT */
/* A perf.data file as a source. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_REPLAY_H
#define AUXTAP_AGENT_NODE_SOURCE_REPLAY_H

#include "agent/node/source/source.h"
#include "agent/store/description.h"

struct replay_settings {
	struct input *input; /* If set, path is already open, and the replay takes it over. */
	const char *path;
	uint64_t rate;	/* Raw bytes a second, with no regard for the ring; 0 to wait for it. */
	uint64_t loops; /* 0 is once. */
};

enum status replay_open(struct source *source, const struct replay_settings *settings,
			size_t piece_bytes, struct description *description,
			struct identity *identity);

#endif
