// SPDX-License-Identifier: MIT
#include "agent/desk/collector/base/accounts.h"

#include <stdlib.h>

#include "proto/base/crc32c.h"
#include "proto/base/text.h"

struct account *account_of(struct accounts *accounts, const char *name)
{
	struct account **bucket =
		&accounts->buckets[crc32c(0, name, strlen(name)) % ACCOUNT_BUCKETS];
	struct account *account;

	lock_take(&accounts->lock);
	for (account = *bucket; account && strcmp(account->name, name) != 0;)
		account = account->next_in_bucket;
	if (!account && (account = malloc(sizeof(*account)))) {
		*account = (struct account){ .next_in_bucket = *bucket,
					     .older = accounts->newest,
					     .totals = &accounts->totals,
					     .files = LOCK_INITIALIZER };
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
		free(account);
	}
}

void account_add(struct account *account, enum amount amount, int64_t change)
{
	if (!change)
		return;
	account->amounts.of[amount] += change;
	account->totals->of[amount] += change;
}
