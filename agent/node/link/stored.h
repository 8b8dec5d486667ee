/* SPDX-License-Identifier: MIT */
/* The intact frames of a stored capture, as they are, in order and once each. */
#ifndef AUXTAP_AGENT_NODE_LINK_STORED_H
#define AUXTAP_AGENT_NODE_LINK_STORED_H

#include "agent/store/file_heap.h"

/* Encoded description frames, with an empty one in the place of each that is lost. */
struct stored_description {
	uint8_t *frames;
	size_t bytes, capacity;
	uint64_t count, lost;
};

struct stored {
	struct file_group group;
	struct stored_description description; /* The best of any file. */
	struct capture_id id;
	uint32_t run;
	uint64_t first_seq, next_seq;
	uint64_t missing; /* Frames, between those that were found. */
	bool ended, failed;
	struct file_heap waiting;
	struct capture_file *current;
};

/* Close it either way. */
enum status stored_open(struct stored *stored, struct file_group group);
/* Whether all its files have been removed from their folders since those were listed. */
bool stored_has_vanished(const struct stored *stored);
/* Lends the next frame, or nothing at the end or after an error. */
struct span stored_next(struct stored *stored);
/* After the last frame: tells of damage, and returns the status that it earns. */
enum status stored_report(const struct stored *stored, const char *name);
void stored_close(struct stored *stored);

#endif
