/* SPDX-License-Identifier: MIT */
/* What the collector knows of each agent. An account lasts until the collector ends. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_BASE_ACCOUNTS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_BASE_ACCOUNTS_H

#include <stdatomic.h>

#include "agent/base/agent_name.h"
#include "agent/desk/collector/base/machines.h"
#include "platform/base/lock.h"
#include "proto/base/bytes.h"

#define ACCOUNT_BUCKETS 16384

enum amount {
	/* What the store holds now. A scan of the store corrects the last three. */
	AMOUNT_OPEN_BYTES,
	AMOUNT_SEALED_BYTES,
	AMOUNT_BACKLOG_BYTES,
	AMOUNT_BACKLOG_FILES,
	/* What has been synced since the collector started. */
	AMOUNT_STORED_BYTES,
	AMOUNT_FRAMES,
	AMOUNT_GAPS,
	AMOUNT_LOST_BYTES,
	AMOUNT_WINDOWS,
	/* What is connected now. */
	AMOUNT_CONNECTIONS,
	AMOUNT_STANDBYS,
	AMOUNTS,
};

struct amounts {
	_Atomic int64_t of[AMOUNTS];
};

/* The certificate of one connection. */
struct certificate_use {
	struct certificate_use *next;
	uint64_t expiry_s;
};

struct account {
	char name[AGENT_NAME_MAX + 1];
	struct account *next_in_bucket, *older;
	struct amounts amounts, *totals;
	/* Held while sealing a file or scanning the folder, so that no file counts twice. */
	struct lock files;
	_Atomic uint64_t contact_wall_ns, window_wall_ns; /* 0 for never. */
	atomic_bool armed, unfinished;
	struct machines machines;
	struct certificate_use *certificates; /* Under the lock of the accounts. */
	_Atomic uint64_t expiry_s; /* The earliest of those, or else that of the last to go. */
	/* These lists belong to connection/recorders.h, and its lock guards them. */
	struct known_recorder *recorders;
	struct firing *firings;
};

/* Initialise the lock, and zero the rest. */
struct accounts {
	struct lock lock;
	struct amounts totals;
	struct account *_Atomic newest; /* Any thread may follow `older` from here. */
	struct account *buckets[ACCOUNT_BUCKETS];
};

/* Finds or creates the account of a valid name. Returns NULL if memory runs out. */
struct account *account_of(struct accounts *accounts, const char *name);
void accounts_free(struct accounts *accounts);

/* These count a connection. The account borrows the certificate from the one to the other. */
void account_connect(struct accounts *accounts, struct account *account,
		     struct certificate_use *certificate);
void account_disconnect(struct accounts *accounts, struct account *account,
			const struct certificate_use *certificate);

void account_add(struct account *account, enum amount amount, int64_t change);

/* A file that someone else removed can make it negative until the next scan. That reads as 0. */
static inline uint64_t amount_of(const struct amounts *amounts, enum amount amount)
{
	int64_t value = amounts->of[amount];

	return value > 0 ? (uint64_t)value : 0;
}

static inline uint64_t held_bytes(const struct amounts *amounts)
{
	return amount_of(amounts, AMOUNT_OPEN_BYTES) + amount_of(amounts, AMOUNT_SEALED_BYTES);
}

#endif
