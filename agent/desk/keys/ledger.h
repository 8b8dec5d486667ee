/* SPDX-License-Identifier: MIT */
/* The list of what a CA has issued, and its lines, which docs/internals/format.md describes. */
#ifndef AUXTAP_AGENT_DESK_KEYS_LEDGER_H
#define AUXTAP_AGENT_DESK_KEYS_LEDGER_H

#include "agent/base/writer.h"
#include "agent/desk/base/keyed_rows.h"
#include "platform/tls/certificate.h"

#define DAY_S ((uint64_t)24 * 60 * 60)

struct ledger_entry {
	uint64_t key;
	struct serial_number serial;
	enum certificate_role role;
	bool from_request; /* The key was made elsewhere, and keygen never saw it. */
	char *name;
	const char *aliases; /* A collector's other hosts, with commas between. */
	uint64_t issued_s, until_s;

	/* The rest is not stored. */
	uint32_t previous; /* The ledger's link between entries of one name. */
	bool in_own_file;  /* NAME.pem holds it. */
	bool revoked, to_revoke;
};

/* Adding an entry moves all of them. */
struct ledger {
	char ca[2 * AUTHORITY_ID_BYTES + 1];
	struct keyed_rows entries, names;
};

struct serial_text {
	char text[2 * SERIAL_MAX_BYTES + 1];
};

struct ledger ledger_of(const uint8_t ca[AUTHORITY_ID_BYTES]);
void ledger_free(struct ledger *ledger);

/*
 * Adds the entries in a text, less those of other CAs. Returns NULL, or what is wrong with *line,
 * which counts from 1.
 */
const char *ledger_parse(struct ledger *ledger, struct span text, size_t *line);
void ledger_write_heading(struct writer *out);
void ledger_write_entry(const struct ledger *ledger, const struct ledger_entry *entry,
			struct writer *out);

/*
 * Copies an entry with a new serial number. names is "NAME[,ALIAS]...", in which a character that
 * no host has becomes '?'. Returns NULL if memory runs out.
 */
struct ledger_entry *ledger_add(struct ledger *ledger, const struct ledger_entry *entry,
				const char *names);

static inline struct ledger_entry *ledger_at(const struct ledger *ledger, size_t index)
{
	return (struct ledger_entry *)ledger->entries.rows + index;
}

/* These return NULL if there is none. */
struct ledger_entry *ledger_find(const struct ledger *ledger, const struct serial_number *serial);
struct ledger_entry *ledger_newest(const struct ledger *ledger, const char *name);
/* The entry of that name that was added before later, or last of all if later is NULL. */
struct ledger_entry *ledger_before(const struct ledger *ledger, const char *name,
				   const struct ledger_entry *later);

#define for_each_ledger_entry_of(entry, ledger, name) \
	for (struct ledger_entry *entry = NULL; ((entry) = ledger_before(ledger, name, entry));)

const char *role_word(enum certificate_role role);
const char *key_origin_word(const struct ledger_entry *entry);
struct serial_text serial_text(const struct serial_number *serial); /* As OpenSSL prints it. */
struct short_text date_text(uint64_t seconds);			    /* "2026-03-02T04:11:09Z" */

#endif
