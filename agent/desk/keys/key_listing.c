// SPDX-License-Identifier: MIT
#include "agent/desk/keys/key_listing.h"

#include <stdlib.h>

#define EXPIRING_S (30 * DAY_S)
#define ROW	   "%-*s  %-9s  %-7s  %-10.10s  %-10.10s  %-8s  %s"

static int compare_entries(const void *left, const void *right)
{
	const struct ledger_entry *a = *(const struct ledger_entry *const *)left;
	const struct ledger_entry *b = *(const struct ledger_entry *const *)right;
	int by_name = strverscmp(a->name, b->name);

	if (by_name)
		return by_name;
	if (a->issued_s != b->issued_s)
		return a->issued_s < b->issued_s ? -1 : 1;
	return (a > b) - (a < b);
}

static const char *state_by_date(const struct key_folder *folder, uint64_t until_s)
{
	until_s = MIN(until_s, authority_until_s(folder->authority));
	if (until_s < folder->now_s)
		return "expired";
	return until_s - folder->now_s <= EXPIRING_S ? "expiring" : "valid";
}

static const char *state_of(const struct key_folder *folder, const struct ledger_entry *entry,
			    bool has_newer)
{
	const char *state = state_by_date(folder, entry->until_s);

	if (entry->revoked)
		return "revoked";
	return has_newer && strcmp(state, "expired") ? "old" : state;
}

enum status write_key_listing(const struct key_folder *folder, struct writer *out)
{
	size_t count = folder->ledger.entries.count;
	const struct ledger_entry **sorted = calloc(count + 1, sizeof(void *));
	uint64_t ca_until_s = authority_until_s(folder->authority);
	int width = (int)strlen("NAME");

	if (!sorted)
		return fail("out of memory");
	for (size_t i = 0; i < count; i++) {
		sorted[i] = ledger_at(&folder->ledger, i);
		width = MAX(width, (int)strlen(sorted[i]->name));
	}
	qsort(sorted, count, sizeof(void *), compare_entries);
	write_format(out, ROW "\n", width, "NAME", "ROLE", "KEY", "ISSUED", "EXPIRES", "STATE",
		     "SERIAL");
	write_format(out, ROW "\n", width, "ca", role_word(CERTIFICATE_CA), "-", "-",
		     date_text(ca_until_s).text, state_by_date(folder, ca_until_s), "-");
	for (size_t i = 0; i < count; i++) {
		const struct ledger_entry *entry = sorted[i], *next = sorted[i + 1];

		write_format(out, ROW "\n", width, entry->name, role_word(entry->role),
			     key_origin_word(entry), date_text(entry->issued_s).text,
			     date_text(entry->until_s).text,
			     state_of(folder, entry, next && !strcmp(next->name, entry->name)),
			     serial_text(&entry->serial).text);
	}
	free(sorted);
	return STATUS_OK;
}
