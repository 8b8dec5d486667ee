/* SPDX-License-Identifier: MIT */
/*
 * The windows that a flight recorder has in its folder, from this run and from earlier ones: w.axt,
 * w-2.axt and so on. A file counts as its own if it has such a name, is no link, and is a capture
 * with a trigger in it. Nothing here allocates.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_FILE_WINDOW_FILES_H
#define AUXTAP_AGENT_NODE_LINK_FILE_WINDOW_FILES_H

#include "agent/base/message.h"

struct window_files {
	/* The caller sets these, and zeros the rest. */
	const char *first_path, *folder;
	uint64_t keep_bytes; /* 0 for no limit. */

	uint32_t newest;
	/* The highest number that is known to be another file's. Up to it, no name is trusted. */
	uint32_t highest_foreign;
};

/* Sets newest to what earlier runs have reached. Returns the listing's error. */
int window_files_resume(struct window_files *files);
/* Gives a whole window the next number that is free, or the very next if replace is set. */
int window_files_add(struct window_files *files, const char *partial, bool replace);
/* Deletes the oldest while they add up to more than keep_bytes, but never the newest. */
void window_files_trim(struct window_files *files);

#endif
