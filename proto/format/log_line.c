// SPDX-License-Identifier: MIT
#include "proto/format/log_line.h"

#include <errno.h>

#include "proto/base/text.h"

static bool take_field(const char **at, uint64_t *value)
{
	return !take_number(at, 10, value) && *(*at)++ == ',';
}

/*
 * A record is "PRIORITY,NUMBER,MICROSECONDS,FLAGS[,MORE];TEXT\n", and then lines of " KEY=VALUE".
 */
int log_line_parse(struct log_line *line, char *record)
{
	uint64_t priority, time_us;
	const char *at = record;

	record[strcspn(record, "\n")] = '\0';
	if (!take_field(&at, &priority) || !take_field(&at, &line->number) ||
	    !take_field(&at, &time_us) || priority > UINT16_MAX || !strchr(at, ';'))
		return -EBADMSG;
	line->priority = (uint16_t)priority;
	line->time_ns = time_us * NS_PER_US;
	line->text = strchr(at, ';') + 1;
	return 0;
}

void log_line_put(struct packer *packer, const struct log_line *line)
{
	size_t size = strlen(line->text) + 1;

	put_u64(packer, line->time_ns);
	put_u64(packer, line->number);
	put_u16(packer, line->priority);
	put_u16(packer, (uint16_t)size);
	put_bytes(packer, line->text, size);
}

bool log_line_take(struct cursor *cursor, struct log_line *line)
{
	struct cursor rest = *cursor;
	struct span text;

	line->time_ns = take_u64(&rest);
	line->number = take_u64(&rest);
	line->priority = take_u16(&rest);
	text = take_span(&rest, take_u16(&rest));
	if (!text.bytes || text.bytes > LOG_TEXT_SIZE || text.data[text.bytes - 1])
		return false;
	line->text = (const char *)text.data;
	*cursor = rest;
	return true;
}

size_t log_line_count(struct span lines, bool *whole)
{
	struct cursor cursor = cursor_over(lines);
	struct log_line line;
	size_t count = 0;

	while (log_line_take(&cursor, &line))
		count++;
	if (whole)
		*whole = !cursor.left;
	return count;
}
