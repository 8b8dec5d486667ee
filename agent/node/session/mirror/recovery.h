/* SPDX-License-Identifier: MIT */
/*
 * Delivers the windows that earlier recorders left in a mirror, oldest first. Each stays in the
 * mirror until the link has delivered or spooled it.
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_MIRROR_RECOVERY_H
#define AUXTAP_AGENT_NODE_SESSION_MIRROR_RECOVERY_H

#include "agent/node/link/link.h"
#include "proto/format/mirror.h"

struct recovered_window {
	struct mirror_header *slot;
	enum mirror_part_kind part;
	uint8_t *capture; /* Its description, and then its frames. */
	size_t description_bytes, bytes;
	bool has_damage;
};

struct recovery {
	struct mirror *mirror;
	const char *path; /* For messages. */
	struct recovered_window windows[MIRROR_SLOTS * MIRROR_PARTS];
	size_t count, offered, delivered;
	struct frame_ring ring; /* Of the last one that was offered. */
};

/*
 * For a recovery whose first two fields are set: seals each slot that was left recording, and
 * copies the windows out. now is the header of this recorder. Close it either way.
 */
enum status recovery_open(struct recovery *recovery, const struct mirror_header *now);
/* Gives the link the next window, if it is free. Returns whether any is still undelivered. */
bool recovery_step(struct recovery *recovery, struct link *link);
/* Once the link is closed. */
void recovery_close(struct recovery *recovery);

#endif
