// SPDX-License-Identifier: MIT
/* keygen's ledger. What is read from it must be written as lines that read the same. */
#include "agent/desk/keys/ledger.h"
#include "platform/fs/file.h"
#include "tests/fuzz/harness.h"

/* That of the seed. */
static const uint8_t ca[AUTHORITY_ID_BYTES] = { 0xa9, 0x16, 0x6f, 0x8d };

static void check_round_trip(const struct ledger *ledger, const struct ledger_entry *entry)
{
	static uint8_t text[2 * CERTIFICATE_NAMES_SIZE];
	struct writer out = writer_over(FD_STDOUT, text, sizeof(text));
	struct ledger again = ledger_of(ca);
	const struct ledger_entry *read;
	size_t line;

	ledger_write_entry(ledger, entry, &out);
	assert(!ledger_parse(&again, (struct span){ text, out.buffered }, &line));
	read = ledger_find(&again, &entry->serial);
	assert(read && !strcmp(read->name, entry->name) && !strcmp(read->aliases, entry->aliases));
	assert(read->role == entry->role && read->from_request == entry->from_request);
	assert(read->issued_s == entry->issued_s && read->until_s == entry->until_s);
	ledger_free(&again);
}

void fuzz(struct span input)
{
	struct ledger ledger = ledger_of(ca);
	size_t line;

	if (ledger_parse(&ledger, input, &line))
		assert(line && line <= input.bytes);
	for (size_t i = 0; i < ledger.entries.count; i++) {
		const struct ledger_entry *entry = ledger_at(&ledger, i);

		assert(ledger_find(&ledger, &entry->serial) == entry);
		assert(ledger_newest(&ledger, entry->name)->issued_s >= entry->issued_s);
		check_round_trip(&ledger, entry);
	}
	ledger_free(&ledger);
}
