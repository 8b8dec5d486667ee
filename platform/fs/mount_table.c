// SPDX-License-Identifier: MIT
#include "platform/fs/mount_table.h"

#include <stdlib.h>

#include "platform/fs/file.h"

#define MAX_TABLE_BYTES (16 * MIB)

int mount_table_open(struct mount_table *table)
{
	size_t bytes;
	int error = path_load("/proc/self/mounts", MAX_TABLE_BYTES, &table->text, &bytes);

	table->rest = table->text;
	return error;
}

/* The kernel writes white space and backslashes as three octal digits after a backslash. */
static const char *take_field(char **line)
{
	char *field = strsep(line, " "), *to = field;

	if (!field)
		return "";
	for (const char *from = field; *from; from++) {
		*to = *from;
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
			from += 3;
		}
		to++;
	}
	*to = '\0';
	return field;
}

bool mount_table_next(struct mount_table *table)
{
	char *line = strsep(&table->rest, "\n");

	table->source = take_field(&line);
	table->place = take_field(&line);
	table->type = take_field(&line);
	table->options = take_field(&line);
	return table->type[0];
}

void mount_table_close(struct mount_table *table)
{
	free(table->text);
}
