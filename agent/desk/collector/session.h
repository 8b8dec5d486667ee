/* SPDX-License-Identifier: MIT */
/* One agent's connection, from its handshake to its sealed segment. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_SESSION_H
#define AUXTAP_AGENT_DESK_COLLECTOR_SESSION_H

#include "agent/desk/collector/claims.h"
#include "agent/desk/collector/disk_pool.h"
#include "agent/desk/collector/inventory.h"
#include "agent/desk/collector/keyring.h"
#include "agent/desk/collector/lobby.h"
#include "agent/desk/collector/log_budget.h"
#include "agent/desk/collector/store.h"
#include "platform/net/socket.h"
#include "platform/process/poller.h"
#include "platform/tls/tls.h"

/* What one session reads before the next has its turn. */
#define SESSION_TURN_BYTES    (8 * TLS_RECORD_BYTES)
#define SESSION_TURN_RECORDS  64
#define SESSION_SCRATCH_BYTES (SESSION_TURN_BYTES + FRAME_HEADER_BYTES + RECEIPT_FRAME_BYTES)

struct segment_limits {
	uint64_t bytes, age_ns;
	uint64_t quota_bytes; /* For all of an agent's files. 0 for none. */
};

/* Shared by all sessions on all loops. */
struct services {
	struct keyring keyring;
	struct lobby lobby;
	struct log_budget stranger_log, agent_log; /* By address, and by verified name. */
	struct store store;
	struct claims claims;
	struct disk_pool disks;
	struct segment_limits limits;
	struct accounts accounts;
	struct counters counters;
	struct inventory inventory;
};

enum session_phase {
	SESSION_HANDSHAKE,
	SESSION_TALKING, /* The receiver's state says more. */
	SESSION_PARTING, /* Closing with input unread could take our last words with it. */
	SESSION_OVER,
};

struct session {
	/* For the loop. */
	struct session *previous, *next, *next_in_line;
	bool in_line; /* For its next step of the handshake. */
	struct watch watch;
	struct mail mail;

	struct services *services;
	enum session_phase phase;
	uint64_t deadline_ns; /* Of the handshake, and of parting. */
	struct address_text peer, host;
	struct lobby_bench *bench; /* Until it has a claim. */
	struct key_set *keys;
	unsigned int keyring_edition;
	char agent[TLS_NAME_SIZE];
	struct account *account; /* Once its name is known. */
	bool on_standby;
	struct tls *tls;
	struct receiver receiver;
	char *folder;
	struct claim claim;

	/* A disk thread has the job, and until it is done the loop only appends to the segment. */
	struct disk_job job;
	void (*after_job)(struct session *session); /* NULL while there is none. */
	int job_error, seal_error;
	struct segment segment;
	struct hole hole;
	bool rolling; /* The job is changing the segment, so nothing may be appended. */
	uint64_t open_bytes, stored_bytes;
	/* When the first frame came: of the segment, of those not yet in a sync, and of that sync.
	 */
	uint64_t filling_ns, unsynced_ns, syncing_ns;
};

/* Takes fd and the seat on the bench over, unless it returns NULL because memory ran out. */
struct session *session_new(struct services *services, struct mailbox *box, int fd,
			    const struct address *peer, struct lobby_bench *bench);
/*
 * Does what can be done now, and returns the socket events to wait for. Call it also for news
 * (enum news), and once a second. scratch holds SESSION_SCRATCH_BYTES.
 */
short session_turn(struct session *session, unsigned int news, uint8_t *scratch);
void session_free(struct session *session);

/* Whether a line about this session may go into the log now. */
bool session_may_say(const struct session *session);

#endif
