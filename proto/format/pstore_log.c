// SPDX-License-Identifier: MIT
#include "proto/format/pstore_log.h"

#include "proto/base/text.h"

#define DEFAULT_LEVEL 4 /* The kernel's own, for a line that names none. */
#define PART_WORD     " Part"

static void take_line(struct cursor *text, char *line, size_t size)
{
	struct span taken = take_until(text, '\n');
	size_t length = MIN(taken.bytes, size - 1);

	if (length)
		memcpy(line, taken.data, length);
	line[length] = '\0';
}

bool pstore_heading_take(struct cursor *text, struct pstore_heading *heading)
{
	struct cursor rest = *text;
	char *word;

	take_line(&rest, heading->dump, sizeof(heading->dump));
	word = strchr(heading->dump, ' ');
	if (!word || !starts_with(word, PART_WORD) ||
	    parse_number(word + strlen(PART_WORD), &heading->part))
		return false;
	*word = '\0';
	*text = rest;
	return true;
}

static const char *past_priority(const char *text, struct log_line *line)
{
	const char *at = text + 1;
	uint64_t priority;

	if (*text != '<' || take_number(&at, 10, &priority) || *at != '>' || priority > UINT16_MAX)
		return text;
	line->priority = (uint16_t)priority;
	return at + 1;
}

static const char *past_time(const char *text, struct log_line *line)
{
	const char *at = text + 1;
	uint64_t seconds, microseconds;

	if (*text != '[')
		return text;
	at += strspn(at, " ");
	if (take_number(&at, 10, &seconds) || *at++ != '.' || take_number(&at, 10, &microseconds) ||
	    *at++ != ']' || seconds > UINT32_MAX || microseconds >= NS_PER_S / NS_PER_US)
		return text;
	line->time_ns = seconds * NS_PER_S + microseconds * NS_PER_US;
	return at + (*at == ' ');
}

bool pstore_line_take(struct cursor *text, struct pstore_line *line)
{
	struct packer printable = packer_over(line->text, sizeof(line->text));
	char raw[PSTORE_LINE_BYTES] = "";

	while (text->left && !raw[0])
		take_line(text, raw, sizeof(raw));
	line->line = (struct log_line){ .priority = DEFAULT_LEVEL, .text = line->text };
	put_printable(&printable, past_time(past_priority(raw, &line->line), &line->line));
	put_u8(&printable, 0);
	return raw[0];
}
