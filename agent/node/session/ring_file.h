/* SPDX-License-Identifier: MIT */
/* --ring-file: the ring in a mapped file, which outlives the agent. */
#ifndef AUXTAP_AGENT_NODE_SESSION_RING_FILE_H
#define AUXTAP_AGENT_NODE_SESSION_RING_FILE_H

#include "agent/node/link/spool.h"
#include "platform/sandbox/privilege.h"
#include "proto/format/ring_image.h"

struct ring_file {
	const char *path;
	int fd;
	struct ring_image_header *header; /* NULL while the ring is in no file. */
	uint8_t *names, *ring;
	size_t mapped_bytes;
};

/*
 * For a ring_file with its path set and no descriptor. What an earlier agent left there goes to the
 * spool, which may be NULL, or aside. If it can go nowhere, it stays, and there is no descriptor.
 * Close it either way.
 */
enum status ring_file_open(struct ring_file *file, struct spool_folder *spool,
			   const struct user *user);
/* Refuses the paths that ring_file_open() would, but leaves what is there as it is. */
enum status ring_file_check(const char *path);
/* For a file that is open: lays it out, and sets the pointers into it. */
enum status ring_file_map(struct ring_file *file, struct span description, size_t names_bytes,
			  size_t ring_bytes);
/* A confined thread cannot remove the file, so it is emptied unless it is to be kept. */
void ring_file_close(struct ring_file *file, bool keep);

#endif
