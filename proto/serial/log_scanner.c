// SPDX-License-Identifier: MIT
#include "proto/serial/log_scanner.h"

#define ESC	  0x1b
#define CARET_BIT 0x40 /* cat -v shows a control as ^ and the character with this bit set. */

void log_scanner_init(struct log_scanner *scanner, struct log_listener listener)
{
	scanner->listener = listener;
	scanner->escape = LOG_PLAIN;
	scanner->after_caret = false;
	scanner->used = scanner->line_start = scanner->line_due = 0;
	line_joiner_init(&scanner->joiner);
	line_joiner_init(&scanner->second_joiner);
}

/* Copies text without its backspaces, and if they erase, without what they erase. */
static size_t apply_backspaces(uint8_t *to, struct span text, bool erase)
{
	size_t length = 0;

	for (size_t i = 0; i < text.bytes; i++) {
		if (text.data[i] != '\b')
			to[length++] = text.data[i];
		else if (erase && length && to[length - 1] != '\n')
			length--;
	}
	return length;
}

const char *log_scanner_pending(struct log_scanner *scanner)
{
	size_t bytes = MIN(scanner->used - scanner->line_start, LOG_TEXT_CHARS);
	struct span line = { scanner->window + scanner->used - bytes, bytes };

	scanner->text[apply_backspaces((uint8_t *)scanner->text, line, true)] = '\0';
	return scanner->text;
}

/* A backspace may take back a character or be noise itself, so both readings are searched. */
static void search_window(struct log_scanner *scanner, size_t bytes)
{
	const struct log_listener *listener = &scanner->listener;
	struct span text = { scanner->window, bytes }, view = { scanner->view, 0 };

	if (bytes < ARMOUR_LINE_CHARS)
		return;
	if (!memchr(text.data, '\b', bytes)) {
		line_joiner_search(&scanner->joiner, text, listener->line, listener->context);
		return;
	}
	view.bytes = apply_backspaces(scanner->view, text, true);
	line_joiner_search(&scanner->joiner, view, listener->line, listener->context);
	view.bytes = apply_backspaces(scanner->view, text, false);
	line_joiner_search(&scanner->second_joiner, view, listener->line, listener->context);
}

void log_scanner_settle(struct log_scanner *scanner)
{
	size_t dropped = scanner->used - MIN(scanner->used, LOG_REACH_CHARS);

	search_window(scanner, scanner->used);
	scanner->used -= dropped;
	scanner->line_start -= MIN(scanner->line_start, dropped);
	scanner->line_due -= MIN(scanner->line_due, dropped);
	memmove(scanner->window, scanner->window + dropped, scanner->used);
}

static void take_whole_line(struct log_scanner *scanner)
{
	size_t mark = scanner->used - ARMOUR_LINE_CHARS;
	struct found_line found = { .guessed = false };

	scanner->line_due = 0;
	if (!armour_line_parse(&found.line, (const char *)scanner->window + mark))
		return;
	line_joiner_add_credit(&scanner->joiner, &found);
	line_joiner_add_credit(&scanner->second_joiner, &found);
	search_window(scanner, mark);
	scanner->used = scanner->line_start = 0;
	scanner->listener.line(scanner->listener.context, &found);
}

static void check_window(struct log_scanner *scanner)
{
	if (scanner->used == scanner->line_due)
		take_whole_line(scanner);
	if (scanner->used == LOG_WINDOW_CHARS)
		log_scanner_settle(scanner);
}

static void append(struct log_scanner *scanner, uint8_t c)
{
	if (c == ARMOUR_MARK)
		scanner->line_due = scanner->used + ARMOUR_LINE_CHARS;
	scanner->window[scanner->used++] = c;
	check_window(scanner);
}

static void end_line(struct log_scanner *scanner)
{
	scanner->escape = LOG_PLAIN;
	scanner->line_due = 0;
	while (scanner->used > scanner->line_start && scanner->window[scanner->used - 1] == ' ')
		scanner->used--;
	if (scanner->used == scanner->line_start)
		return;
	if (scanner->listener.text && *log_scanner_pending(scanner))
		scanner->listener.text(scanner->listener.context, scanner->text);
	append(scanner, '\n');
	scanner->line_start = scanner->used;
}

/* ECMA-48, and screen's ESC k for a title. c is printable. */
static enum log_escape next_escape(enum log_escape escape, uint8_t c)
{
	if (escape == LOG_CONTROL_STRING)
		return escape;
	if (escape == LOG_CONTROL_SEQUENCE)
		return c < '@' ? escape : LOG_PLAIN;
	if (c == '[')
		return LOG_CONTROL_SEQUENCE;
	if (strchr("]P_k", c))
		return LOG_CONTROL_STRING;
	return c < '0' ? LOG_ESCAPE : LOG_PLAIN;
}

static void take_character(struct log_scanner *scanner, uint8_t c)
{
	if (c == '\r' || c == '\n') {
		end_line(scanner);
	} else if (c == ESC) {
		scanner->escape = LOG_ESCAPE;
	} else if (c == '\a' && scanner->escape == LOG_CONTROL_STRING) {
		scanner->escape = LOG_PLAIN;
	} else if (c == '\b' || c == '\t') {
		if (scanner->escape == LOG_PLAIN)
			append(scanner, c == '\t' ? ' ' : c);
	} else if (c >= ' ' && c <= '~') {
		if (scanner->escape == LOG_ESCAPE && c == ARMOUR_MARK)
			scanner->escape = LOG_PLAIN;
		if (scanner->escape == LOG_PLAIN)
			append(scanner, c);
		else
			scanner->escape = next_escape(scanner->escape, c);
	}
}

static void take_byte(struct log_scanner *scanner, uint8_t c)
{
	if (!c)
		return;
	if (scanner->after_caret) {
		scanner->after_caret = false;
		if (c >= '@' && c <= '_' && c != '^') {
			take_character(scanner, c ^ CARET_BIT);
			return;
		}
		take_character(scanner, '^');
	}
	if (c == '^')
		scanner->after_caret = true;
	else
		take_character(scanner, c);
}

/* Most bytes need only be copied. Returns how many of these did. */
static size_t copy_ordinary(struct log_scanner *scanner, const uint8_t *bytes, size_t count)
{
	uint8_t *to = scanner->window + scanner->used;
	size_t copied = 0;

	if (scanner->escape != LOG_PLAIN || scanner->after_caret)
		return 0;
	count = MIN(count, LOG_WINDOW_CHARS - scanner->used);
	if (scanner->line_due)
		count = MIN(count, scanner->line_due - scanner->used);
	for (; copied < count; copied++) {
		uint8_t c = bytes[copied];

		if (c < ' ' || c > '~' || c == '^' || c == ARMOUR_MARK)
			break;
		to[copied] = c;
	}
	scanner->used += copied;
	if (copied)
		check_window(scanner);
	return copied;
}

void log_scanner_feed(struct log_scanner *scanner, struct span bytes)
{
	for (size_t at = 0; at < bytes.bytes;) {
		at += copy_ordinary(scanner, bytes.data + at, bytes.bytes - at);
		if (at < bytes.bytes)
			take_byte(scanner, bytes.data[at++]);
	}
}
