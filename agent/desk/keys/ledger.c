// SPDX-License-Identifier: MIT
#include "agent/desk/keys/ledger.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "agent/base/line_reader.h"
#include "agent/desk/base/wording.h"

#define LINE_SIZE   (CERTIFICATE_NAMES_SIZE + 512)
#define LAST_SECOND UINT64_C(253402300799) /* Of the year 9999. */

/* Names that share a key share a row. */
struct name_row {
	uint64_t key;
	uint32_t last; /* An entry's index plus one, as in its link. */
};

static const char *const role_words[] = {
	[CERTIFICATE_CA] = "ca",
	[CERTIFICATE_COLLECTOR] = "collector",
	[CERTIFICATE_AGENT] = "agent",
	[CERTIFICATE_OTHER] = "other",
};

const char *role_word(enum certificate_role role)
{
	return role_words[role];
}

const char *key_origin_word(const struct ledger_entry *entry)
{
	return entry->from_request ? "request" : "keygen";
}

struct serial_text serial_text(const struct serial_number *serial)
{
	struct serial_text out;

	hex_text(out.text, (struct span){ serial->data, serial->bytes });
	for (char *digit = out.text; *digit; digit++)
		*digit = (char)toupper(*digit);
	return out;
}

struct short_text date_text(uint64_t seconds)
{
	struct short_text out = utc_text(MIN(seconds, LAST_SECOND));

	out.text[strlen("YYYY-MM-DD")] = 'T';
	memcpy(out.text + strlen(out.text), "Z", sizeof("Z"));
	return out;
}

struct ledger ledger_of(const uint8_t ca[AUTHORITY_ID_BYTES])
{
	struct ledger ledger = { .entries = KEYED_ROWS(struct ledger_entry, UINT32_MAX),
				 .names = KEYED_ROWS(struct name_row, UINT32_MAX) };

	hex_text(ledger.ca, (struct span){ ca, AUTHORITY_ID_BYTES });
	return ledger;
}

void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->entries.count; i++)
		free(ledger_at(ledger, i)->name);
	keyed_rows_free(&ledger->entries);
	keyed_rows_free(&ledger->names);
}

/* The key of the entry with this serial number, or the free one that it would get. */
static uint64_t key_of_serial(const struct ledger *ledger, const struct serial_number *serial)
{
	uint64_t key = key_of_text(serial_text(serial).text);
	const struct ledger_entry *entry;

	while ((entry = keyed_rows_find(&ledger->entries, key)) &&
	       (entry->serial.bytes != serial->bytes ||
		memcmp(entry->serial.data, serial->data, serial->bytes)))
		key++;
	return key;
}

struct ledger_entry *ledger_find(const struct ledger *ledger, const struct serial_number *serial)
{
	return keyed_rows_find(&ledger->entries, key_of_serial(ledger, serial));
}

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || strchr("._-:*?,", character);
}

struct ledger_entry *ledger_add(struct ledger *ledger, const struct ledger_entry *entry,
				const char *names)
{
	uint64_t key = key_of_serial(ledger, &entry->serial);
	char *name = strdup(*names && *names != ',' ? names : "?"), *aliases = name;
	struct ledger_entry *added;
	struct name_row *row;

	if (!name)
		return NULL;
	for (char *at = name; *at; at++)
		if (!is_name_character(*at))
			*at = '?';
	row = keyed_rows_get(&ledger->names, key_of_text(strsep(&aliases, ",")));
	added = row ? keyed_rows_get(&ledger->entries, key) : NULL;
	if (!added) {
		free(name);
		return NULL;
	}
	*added = *entry;
	added->key = key;
	added->name = name;
	added->aliases = aliases ? aliases : "";
	added->previous = row->last;
	row->last = ledger->entries.count;
	return added;
}

struct ledger_entry *ledger_before(const struct ledger *ledger, const char *name,
				   const struct ledger_entry *later)
{
	const struct name_row *row = keyed_rows_find(&ledger->names, key_of_text(name));
	uint32_t link = later ? later->previous : row ? row->last : 0;

	while (link && strcmp(ledger_at(ledger, link - 1)->name, name))
		link = ledger_at(ledger, link - 1)->previous;
	return link ? ledger_at(ledger, link - 1) : NULL;
}

struct ledger_entry *ledger_newest(const struct ledger *ledger, const char *name)
{
	struct ledger_entry *newest = NULL;

	for_each_ledger_entry_of(entry, ledger, name)
		if (!newest || entry->issued_s > newest->issued_s)
			newest = entry;
	return newest;
}

void ledger_write_heading(struct writer *out)
{
	write_string(out,
		     "# The certificates that auxtap keygen has issued, or found in this folder.\n"
		     "# One whose file left the folder before it was entered here is unknown.\n"
		     "# ca.crl says which are revoked, and auxtap keygen --list shows both.\n"
		     "# NAME ROLE KEY ISSUED EXPIRES SERIAL CA\n");
}

void ledger_write_entry(const struct ledger *ledger, const struct ledger_entry *entry,
			struct writer *out)
{
	write_format(out, "%s%s%s %s %s %s %s %s %s\n", entry->name, *entry->aliases ? "," : "",
		     entry->aliases, role_word(entry->role), key_origin_word(entry),
		     date_text(entry->issued_s).text, date_text(entry->until_s).text,
		     serial_text(&entry->serial).text, ledger->ca);
}

static bool parse_role(const char *word, enum certificate_role *role)
{
	for (*role = CERTIFICATE_COLLECTOR; *role < ARRAY_SIZE(role_words); ++*role)
		if (!strcmp(word, role_words[*role]))
			return true;
	return false;
}

/* A certificate may end in the year 9999, long after the nanoseconds of moment_parse() do. */
static bool parse_date(const char *word, uint64_t *seconds)
{
	struct tm fields = { 0 };
	int *const parts[] = { &fields.tm_year, &fields.tm_mon, &fields.tm_mday,
			       &fields.tm_hour, &fields.tm_min, &fields.tm_sec };
	const char *at = word;
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (take_number(&at, 10, &number) || !*at++)
			return false;
		*parts[i] = (uint16_t)number;
	}
	fields.tm_year -= 1900;
	fields.tm_mon--;
	*seconds = (uint64_t)timegm(&fields);
	/* Writing it again checks the punctuation and the range of each part. */
	return *seconds <= LAST_SECOND && !strcmp(word, date_text(*seconds).text);
}

static const char *parse_line(struct ledger *ledger, char *line)
{
	const char *names = next_word(&line), *origin, *ca;
	struct ledger_entry entry = { 0 };
	uint8_t id[AUTHORITY_ID_BYTES];

	if (!*names || *names == '#')
		return NULL;
	for (const char *at = names; *at; at++)
		if (!is_name_character(*at) || at - names == CERTIFICATE_NAMES_SIZE - 1)
			return "expected a name, or a collector's names with commas between";
	if (!parse_role(next_word(&line), &entry.role))
		return "expected agent, collector or other after the name";
	origin = next_word(&line);
	entry.from_request = !strcmp(origin, "request");
	if (strcmp(origin, key_origin_word(&entry)))
		return "expected keygen or request after the role";
	if (!parse_date(next_word(&line), &entry.issued_s) ||
	    !parse_date(next_word(&line), &entry.until_s))
		return "expected two dates, as YYYY-MM-DDThh:mm:ssZ";
	entry.serial.bytes =
		(uint8_t)parse_hex(next_word(&line), entry.serial.data, SERIAL_MAX_BYTES);
	ca = next_word(&line);
	if (!entry.serial.bytes || parse_hex(ca, id, sizeof(id)) != sizeof(id) || *next_word(&line))
		return "expected it to end in a serial number and the CA's id, both hexadecimal";
	/* A line may stand twice, after two copies of a ledger were joined. */
	if (strcasecmp(ca, ledger->ca) || ledger_find(ledger, &entry.serial))
		return NULL;
	return ledger_add(ledger, &entry, names) ? NULL : "out of memory";
}

const char *ledger_parse(struct ledger *ledger, struct span text, size_t *line)
{
	struct cursor rest = cursor_over(text);
	const char *fault = NULL;
	char copy[LINE_SIZE];

	for (*line = 0; !fault && rest.left;) {
		struct span next = take_until(&rest, '\n');

		++*line;
		if (memchr(next.data, '\0', next.bytes))
			return "it is UTF-16, or not text";
		while (next.bytes && isspace(next.data[next.bytes - 1]))
			next.bytes--;
		if (next.bytes >= sizeof(copy))
			return "the line is too long";
		memcpy(copy, next.data, next.bytes);
		copy[next.bytes] = '\0';
		if (strchr(copy, '\r'))
			return "its lines end in CR alone";
		fault = parse_line(ledger, starts_with(copy, BYTE_ORDER_MARK)
						   ? copy + strlen(BYTE_ORDER_MARK)
						   : copy);
	}
	return fault;
}
