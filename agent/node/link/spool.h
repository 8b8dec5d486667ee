/* SPDX-License-Identifier: MIT */
/*
 * A folder of undelivered captures, which several agents may share. Once it is open, it belongs to
 * the link thread, and nothing here allocates.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_SPOOL_H
#define AUXTAP_AGENT_NODE_LINK_SPOOL_H

#include "agent/base/message.h"
#include "platform/fs/folder.h"
#include "platform/sandbox/privilege.h"
#include "platform/tls/tls.h"
#include "proto/exchange/sender.h"

/* A file of the spool, locked against other agents while it is delivered. */
struct spool_file {
	int fd; /* -1 for none. */
	int error;
	char path[PATH_MAX];
	struct delivery delivery;
	struct frame_ring positions;
	uint8_t buffer[TLS_RECORD_BYTES];
};

struct spool_folder {
	const char *path;
	uint64_t limit_bytes;
	unsigned int made_folders; /* By spool_open(): the spool, and those above it. */
	struct folder listing;
	struct spool_file file;
	bool undelivered; /* A file has stayed since spool_rescan(). */
};

/* Makes the folder. Close the spool either way. */
enum status spool_open(struct spool_folder *spool, const char *path, uint64_t limit_bytes);
void spool_close(struct spool_folder *spool);
/* Removes the folders that spool_open() made, if they are still empty. */
void spool_remove_new_folders(const struct spool_folder *spool);

bool spool_has_room(const struct spool_folder *spool, const struct delivery *delivery);
/*
 * Saves and syncs as much of the ring as fits, and tells the user. Returns whether all of it
 * fitted.
 */
bool spool_save(struct spool_folder *spool, const struct delivery *delivery, bool last_chance);

/* Saves and syncs all that a ring file holds, for user to deliver. Returns whether it did. */
bool spool_save_ring_file(struct spool_folder *spool, struct span image, const struct user *user,
			  char path[PATH_MAX]);

/* Starts the listing again, so that every file is tried once more. */
void spool_rescan(struct spool_folder *spool);

/* Locks the next file that no other agent has, as spool->file. Returns false at the end. */
bool spool_claim_file(struct spool_folder *spool);
/* Removes the file if all of it was acknowledged, and otherwise says that it stays. */
void spool_release_file(struct spool_folder *spool);

#endif
