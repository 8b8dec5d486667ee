/* SPDX-License-Identifier: MIT */
/* A file of the store: the description, then contiguous frames. Each call may wait for the disk. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_SEGMENT_H
#define AUXTAP_AGENT_DESK_COLLECTOR_STORAGE_SEGMENT_H

#include <limits.h>

#include "agent/store/segment_name.h"
#include "proto/exchange/receiver.h"

struct segment {
	const char *folder;
	uint64_t first_seq;
	int fd;
};

/* Creates the file for folder and first_seq, and syncs its name. Its lock marks it as live. */
int segment_create(struct segment *segment);
/* The same, and copies the description that an open segment starts with. */
int segment_continue(struct segment *next, const struct segment *last, uint64_t described_bytes);
/* Returns -ENOENT if its name no longer leads to it: someone has removed, moved or replaced it. */
int segment_sync(const struct segment *segment);
/* Cuts off what follows the mark, and syncs in the same way. */
int segment_cut(const struct segment *segment, struct mark end);
/* Closes a segment that is synced up to end_seq, and names it so. One with no frames is removed. */
int segment_seal(struct segment *segment, uint64_t end_seq);
/* The same for one with frames, but it leaves the sync of the folder to the caller. */
int segment_rename(struct segment *segment, uint64_t end_seq);
int segment_sealed_path(const struct segment *segment, uint64_t end_seq, char path[PATH_MAX]);

/* Seals what a crash left open, after its last good frame, and says so. */
int segment_recover(const char *folder, uint64_t first_seq);

#endif
