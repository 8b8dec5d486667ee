// SPDX-License-Identifier: MIT
#include "agent/desk/collector/base/accounts.h"

#include <stdlib.h>

#include "agent/desk/collector/base/name_hash.h"
#include "proto/base/text.h"

struct account *account_of(struct accounts *accounts, const char *name)
{
	struct account **bucket = &accounts->buckets[name_hash(name) % ACCOUNT_BUCKETS];
	struct account *account;

	lock_take(&accounts->lock);
	for (account = *bucket; account && strcmp(account->name, name) != 0;)
		account = account->next_in_bucket;
	if (!account && (account = malloc(sizeof(*account)))) {
		*account = (struct account){ .next_in_bucket = *bucket,
					     .older = accounts->newest,
					     .totals = &accounts->totals,
					     .files = LOCK_INITIALIZER,
					     .machines.lock = LOCK_INITIALIZER };
		text_copy(account->name, sizeof(account->name), name);
		*bucket = account;
		accounts->newest = account;
	}
	lock_give(&accounts->lock);
	return account;
}

void accounts_free(struct accounts *accounts)
{
	for (struct account *account = accounts->newest, *older; account; account = older) {
		older = account->older;
		machines_free(&account->machines);
		free(account);
	}
}

static void update_expiry(struct account *account)
{
	uint64_t earliest = UINT64_MAX;

	for (const struct certificate_use *each = account->certificates; each; each = each->next)
		earliest = MIN(earliest, each->expiry_s);
	if (account->certificates)
		account->expiry_s = earliest;
}

void account_connect(struct accounts *accounts, struct account *account,
		     struct certificate_use *certificate)
{
	lock_take(&accounts->lock);
	certificate->next = account->certificates;
	account->certificates = certificate;
	update_expiry(account);
	lock_give(&accounts->lock);
	account_add(account, AMOUNT_CONNECTIONS, 1);
}

void account_disconnect(struct accounts *accounts, struct account *account,
			const struct certificate_use *certificate)
{
	struct certificate_use **at = &account->certificates;

	lock_take(&accounts->lock);
	while (*at != certificate)
		at = &(*at)->next;
	*at = certificate->next;
	update_expiry(account);
	lock_give(&accounts->lock);
	account_add(account, AMOUNT_CONNECTIONS, -1);
}

void account_add(struct account *account, enum amount amount, int64_t change)
{
	if (!change)
		return;
	account->amounts.of[amount] += change;
	account->totals->of[amount] += change;
}
