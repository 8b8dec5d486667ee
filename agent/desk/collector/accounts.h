/* SPDX-License-Identifier: MIT */
/* What the collector knows of each agent. An account lasts until the collector ends. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_ACCOUNTS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_ACCOUNTS_H

#include <stdatomic.h>

#include "agent/base/agent_name.h"
#include "platform/base/lock.h"
#include "proto/base/bytes.h"

#define ACCOUNT_BUCKETS 16384

enum amount {
	/* In the store now. A survey sets the last three right. */
	AMOUNT_OPEN_BYTES,
	AMOUNT_SEALED_BYTES,
	AMOUNT_BACKLOG_BYTES,
	AMOUNT_BACKLOG_FILES,
	/* On disk since the collector's start. */
	AMOUNT_STORED_BYTES,
	AMOUNT_FRAMES,
	AMOUNT_GAPS,
	AMOUNT_LOST_BYTES,
	AMOUNT_WINDOWS,
	/* Now. */
	AMOUNT_CONNECTIONS,
	AMOUNT_STANDBYS,
	AMOUNTS,
};

struct amounts {
	_Atomic int64_t of[AMOUNTS];
};

struct account {
	char name[AGENT_NAME_MAX + 1];
	struct account *next_in_bucket, *older;
	struct amounts amounts, *totals;
	/* Held to seal a file or to survey the agent's folder, so that none counts twice. */
	struct lock files;
	_Atomic uint64_t contact_wall_ns, window_wall_ns; /* 0 for never. */
	atomic_bool armed, unfinished;
};

/* Start from all zeros but the lock. */
struct accounts {
	struct lock lock;
	struct amounts totals;
	struct account *_Atomic newest; /* Any thread may walk on from here. */
	struct account *buckets[ACCOUNT_BUCKETS];
};

/* name is a valid one. NULL if memory runs out. */
struct account *account_of(struct accounts *accounts, const char *name);
void accounts_free(struct accounts *accounts);

void account_add(struct account *account, enum amount amount, int64_t change);

/* Never below zero, where a file that someone else removed could take it until the next survey. */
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
