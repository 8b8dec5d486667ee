// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/keyring.h"

#include <stdlib.h>

#include "agent/base/revocation_file.h"

static void replace(struct keyring *keyring, struct key_set *keys, struct revocations *revocations)
{
	struct revocations *earlier = keyring->revocations;

	lock_take(&keyring->lock);
	keyring->revocations = revocations;
	keyring->generation++;
	lock_give(&keyring->lock);
	revocations_free(earlier);
	key_set_release(keyring->current);
	keyring->current = keys;
	keyring->said_stale = false;
}

enum status keyring_load(struct keyring *keyring)
{
	struct key_set *keys = calloc(1, sizeof(*keys));
	struct revocations *revocations = NULL;
	enum status status;

	if (!keys)
		return fail("out of memory");
	keys->holders = 1;
	status = credentials_load_collector(&keys->credentials, &keyring->paths);
	if (!status && keyring->crl_path)
		status = revocation_file_load(&revocations, keyring->crl_path, keys->credentials);
	if (status) {
		revocations_free(revocations);
		key_set_release(keys);
		return status;
	}
	replace(keyring, keys, revocations);
	keyring_check_age(keyring);
	return STATUS_OK;
}

struct key_set *keyring_hold(struct keyring *keyring)
{
	keyring->current->holders++;
	return keyring->current;
}

void keyring_check_age(struct keyring *keyring)
{
	if (keyring->said_stale || !keyring->revocations ||
	    !revocations_stale(keyring->revocations))
		return;
	keyring->said_stale = true;
	say("the revocation list %s is past its next update; those on it stay revoked",
	    keyring->crl_path);
	hint("fetch a newer one from the CA, and send SIGHUP");
}

void keyring_close(struct keyring *keyring)
{
	replace(keyring, NULL, NULL);
}

void key_set_release(struct key_set *keys)
{
	if (!keys || --keys->holders)
		return;
	tls_credentials_free(keys->credentials);
	free(keys);
}

bool keyring_revokes(struct keyring *keyring, const struct tls *tls, unsigned int *generation_seen)
{
	bool revoked;

	if (*generation_seen == keyring->generation)
		return false;
	lock_take(&keyring->lock);
	*generation_seen = keyring->generation;
	revoked = keyring->revocations && revocations_name_peer(keyring->revocations, tls);
	lock_give(&keyring->lock);
	return revoked;
}
