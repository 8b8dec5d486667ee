// SPDX-License-Identifier: MIT
#include "proto/base/config.h"

#include <ctype.h>
#include <strings.h>

#include "proto/base/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define CURLY_SINGLE   "\xe2\x80\x98"
#define CURLY_DOUBLE   "\xe2\x80\x9c"

/* Files that were joined with cat have a byte-order mark at the start of a later line. */
static const char *skip_blanks(const char *at)
{
	do
		at += strspn(at, " \t");
	while (take_prefix(&at, NO_BREAK_SPACE) || take_prefix(&at, BYTE_ORDER_MARK));
	return at;
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

/* The quote that closes the one at open, or open itself if none does. */
static const char *closing_quote(const char *open, const char *end)
{
	for (const char *at = open + 1; at < end; at++)
		if (*at == *open && at[-1] != '\\')
			return at;
	return open;
}

/*
 * Returns the end of the value, which is ahead of any trailing blanks and comment. An apostrophe
 * within a word opens no quotation.
 */
static const char *value_end(const char *at, const char *end)
{
	for (;; at++) {
		const char *next = skip_blanks(at);

		if (next == end || (next != at && *next == '#'))
			return at;
		at = is_quote(*next) && !isalnum((unsigned char)next[-1]) ? closing_quote(next, end)
									  : next;
	}
}

static enum config_result take_value(const char *at, const char *end,
				     const struct config_reader *reader, struct config_entry *entry)
{
	struct packer out = packer_over(entry->value, sizeof(entry->value));
	char quote = 0;

	end = value_end(at, end);
	at = skip_blanks(at);
	if (at < end && is_quote(*at)) {
		quote = *at++;
		if (at == end || *--end != quote)
			return CONFIG_BAD_QUOTES;
	} else if (starts_with(at, CURLY_SINGLE) || starts_with(at, CURLY_DOUBLE)) {
		return CONFIG_BAD_QUOTES;
	}
	for (; at < end; at++) {
		int next = at + 1 < end ? (unsigned char)at[1] : 0;

		if (*at == '%' && (next == 'H' || next == 'm')) {
			const char *name = next == 'H' ? reader->host : reader->machine_id;

			if (!name)
				return CONFIG_NO_MACHINE_ID;
			put_bytes(&out, name, strlen(name));
			at++;
			continue;
		}
		if (*at == '%' && isalpha(next))
			return CONFIG_BAD_PERCENT;
		at += (*at == '%' && next == '%') || (*at == '\\' && quote && next == quote);
		put_bytes(&out, at, 1);
	}
	put_bytes(&out, "", 1);
	return out.bytes > out.capacity ? CONFIG_TOO_LONG : CONFIG_ENTRY;
}

static enum config_result take_entry(const char *at, const char *end,
				     const struct config_reader *reader, struct config_entry *entry)
{
	size_t length = 0;

	for (at += strspn(at, "-"); isalnum((unsigned char)*at) || *at == '-' || *at == '_'; at++) {
		if (length == CONFIG_MAX_KEY_BYTES)
			return CONFIG_BAD_LINE;
		entry->key[length++] = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
	}
	entry->key[length] = '\0';
	at = skip_blanks(at);
	entry->has_value = *at == '=';
	if (length && entry->has_value)
		return take_value(at + 1, end, reader, entry);
	return length && (at == end || *at == '#') ? CONFIG_ENTRY : CONFIG_BAD_LINE;
}

/*
 * UTF-16 shows by either byte-order mark or, with no mark, by a zero byte in a first character that
 * is ASCII.
 */
static bool is_utf16(const char *text, const char *end)
{
	return starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff") ||
	       (end - text >= 2 && !text[0] != !text[1]);
}

enum config_result config_next(struct config_reader *reader, struct config_entry *entry)
{
	while (reader->next < reader->end) {
		const char *at = skip_blanks(reader->next), *end = at + strcspn(at, "\r\n");

		if (!reader->line++ && is_utf16(reader->next, reader->end))
			return CONFIG_UTF16;
		if (!*end && end < reader->end)
			return CONFIG_NOT_TEXT;
		reader->next = end + (starts_with(end, "\r\n") ? 2 : end < reader->end);
		if (at < end && *at != '#' && *at != ';')
			return take_entry(at, end, reader, entry);
	}
	return CONFIG_END;
}

const char *config_error_text(enum config_result result)
{
	switch (result) {
	case CONFIG_UTF16:
		return "this is UTF-16; save it as UTF-8";
	case CONFIG_NOT_TEXT:
		return "got a NUL byte, expected text";
	case CONFIG_BAD_QUOTES:
		return "the value needs the same plain quote at both ends, or none";
	case CONFIG_BAD_PERCENT:
		return "unknown % code; %H is the host name, %m the machine id, and %% a percent sign";
	case CONFIG_TOO_LONG:
		return "the value passes the limit of 32767 bytes";
	default:
		return "expected KEY = VALUE";
	}
}

bool config_parse_switch(const char *text, bool *on)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*on = i % 2;
			return true;
		}
	}
	return false;
}
