/* SPDX-License-Identifier: MIT */
/*
 * One agent's connection, from its handshake to its sealed segment. Only its own loop changes its
 * phase, in connection_turn(). Other threads post mail to it.
 *
 *   HANDSHAKE  The TLS handshake is under way. Success leads to EXCHANGE, failure to CLOSING, and a
 *              timeout or the collector's stop to CLOSED.
 *   EXCHANGE   The receiver takes frames, and has states of its own. Once it has ended, the segment
 *              is sealed and the last message is sent, which leads to CLOSING.
 *   CLOSING    Input is read and dropped until the peer closes or a deadline passes. Closing with
 *              input unread would reset the connection, and could lose our last message.
 *   CLOSED     The loop frees it, as soon as no mail for it waits.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_CONNECTION_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_CONNECTION_H

#include "agent/desk/collector/base/log_budget.h"
#include "agent/desk/collector/connection/capture_locks.h"
#include "agent/desk/collector/connection/disk_pool.h"
#include "agent/desk/collector/connection/keyring.h"
#include "agent/desk/collector/connection/pending_limit.h"
#include "agent/desk/collector/connection/recorders.h"
#include "agent/desk/collector/storage/inventory.h"
#include "agent/desk/collector/storage/store.h"
#include "platform/net/socket.h"
#include "platform/process/poller.h"
#include "platform/tls/tls.h"

/* What one connection reads before the next has its turn. */
#define CONNECTION_TURN_BYTES	 (8 * TLS_RECORD_BYTES)
#define CONNECTION_TURN_RECORDS	 64
#define CONNECTION_SCRATCH_BYTES (CONNECTION_TURN_BYTES + FRAME_HEADER_BYTES + RECEIPT_FRAME_BYTES)

struct segment_limits {
	uint64_t bytes, age_ns;
	uint64_t quota_bytes; /* For all of an agent's files. 0 for none. */
};

/* Shared by all connections on all loops. */
struct services {
	struct keyring keyring;
	struct pending_limit pending_limit;
	struct log_budget address_log, agent_log; /* By address, and by verified name. */
	struct store store;
	struct capture_locks capture_locks;
	struct disk_pool disks;
	struct segment_limits limits;
	struct accounts accounts;
	struct recorders recorders;
	struct counters counters;
	struct inventory inventory;
};

enum connection_phase {
	CONNECTION_HANDSHAKE,
	CONNECTION_EXCHANGE,
	CONNECTION_CLOSING,
	CONNECTION_CLOSED,
};

struct connection {
	/* For the loop. */
	struct connection *previous, *next, *next_queued;
	bool is_queued;	  /* It is in the loop's queue of handshakes. */
	uint64_t wake_ns; /* When it wants its next turn at the latest, or CLOCK_NEVER. */
	struct watch watch;
	struct mail mail;

	struct services *services;
	enum connection_phase phase;
	uint64_t deadline_ns; /* For the phases HANDSHAKE and CLOSING. */
	struct address_text peer, host;
	struct pending_count *pending_count; /* NULL once it has a capture or is on standby. */
	struct key_set *keys;
	unsigned int keyring_generation;
	char agent[TLS_NAME_SIZE];
	struct account *account; /* Once its name is known. */
	struct certificate_use certificate;
	struct machine_label label; /* Once the hello has come, if that names a machine. */
	struct machine *machine;    /* NULL if it does not, or if the agent has too many. */
	uint64_t
		drained_ns; /* When the socket last had nothing to read. What is read came later. */
	uint64_t accepted_wall_ns;
	bool on_standby;
	bool closed_in_order;	       /* The peer said so, and did not just vanish. */
	struct recorder_link recorder; /* Its account is NULL unless it has joined. */
	struct tls *tls;
	struct receiver receiver;
	char *folder;
	struct capture_lock capture_lock;

	/* A disk thread has the job, and until it is done the loop only appends to the segment. */
	struct disk_job job;
	void (*after_job)(struct connection *connection); /* NULL while there is none. */
	int job_error, seal_error;
	struct segment segment;
	struct hole hole;
	bool rotating; /* The job is changing the segment, so nothing may be appended. */
	uint64_t open_bytes, stored_bytes;
	uint64_t filling_ns;  /* When the segment's first frame came. */
	uint64_t unsynced_ns; /* When the first frame came that is in no sync yet. */
	uint64_t syncing_ns;  /* When the first frame of the running sync came. */
};

/* Takes ownership of fd and pending_count, unless it returns NULL because memory ran out. */
struct connection *connection_new(struct services *services, struct mailbox *box, int fd,
				  const struct address *peer, struct pending_count *pending_count);
/*
 * Does what can be done now, and returns the socket events to wait for. Call it also when there is
 * mail (enum mail_flag), at wake_ns, and once a second. scratch holds CONNECTION_SCRATCH_BYTES.
 */
short connection_turn(struct connection *connection, unsigned int flags, uint8_t *scratch);
void connection_free(struct connection *connection);

/* Whether a line about this connection may go into the log now. */
bool connection_may_log(const struct connection *connection);

#endif
