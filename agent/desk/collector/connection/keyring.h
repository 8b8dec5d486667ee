/* SPDX-License-Identifier: MIT */
/* The collector's certificates and revocation list, which can be reloaded while it serves. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_KEYRING_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_KEYRING_H

#include <stdatomic.h>

#include "agent/base/credentials.h"
#include "platform/base/lock.h"
#include "platform/tls/revocation.h"

/* One loading of the files. It lasts until the last connection that was made with it ends. */
struct key_set {
	struct tls_credentials *credentials;
	atomic_size_t holders;
};

/* Set the paths and the lock, and zero the rest. */
struct keyring {
	struct credential_paths paths;
	const char *crl_path; /* NULL if there is none. */
	struct key_set *current;
	bool said_stale;
	atomic_uint generation; /* Rises with each load. */
	struct lock lock;
	struct revocations *revocations; /* Under the lock. */
};

/* These are for the thread that accepts connections. A failed load changes nothing. */
enum status keyring_load(struct keyring *keyring);
struct key_set *keyring_hold(struct keyring *keyring);
/* Says so, once, when the revocation list is overdue. */
void keyring_check_age(struct keyring *keyring);
void keyring_close(struct keyring *keyring);

/* These are for any thread. */
void key_set_release(struct key_set *keys);
/* Checks the peer only if the list is newer than *generation_seen, which starts at 0. */
bool keyring_revokes(struct keyring *keyring, const struct tls *tls, unsigned int *generation_seen);

#endif
