// SPDX-License-Identifier: MIT
#include "agent/cli/options/help.h"

#include <stdio.h>

#include "agent/base/writer.h"

#define SYNTAX_COLUMNS 24

static void write_lines(struct writer *out, const char *prefix, const char *lines)
{
	while (*lines) {
		size_t length = strcspn(lines, "\n");

		write_format(out, "  %s%.*s\n", prefix, (int)length, lines);
		lines += length + (lines[length] == '\n');
	}
}

static void write_option(struct writer *out, const struct option *option)
{
	const char *value = option->value ? option->value : "";
	char syntax[64];

	snprintf(syntax, sizeof(syntax), "--%s%s%s", option->name,
		 *value && *value != '[' ? " " : "", value);
	if (option->letter)
		write_format(out, "  -%c, ", option->letter);
	else
		write_string(out, "      ");
	write_format(out, "%-*s %s\n", SYNTAX_COLUMNS, syntax, option->help);
}

enum status help_show_command(const struct command *command, const struct option_table *tables)
{
	struct writer *out = standard_output();
	char prefix[64];

	snprintf(prefix, sizeof(prefix), "auxtap %s ", command->name);
	write_format(out, "auxtap %s: %s\n\nUsage:\n", command->name, command->summary);
	write_lines(out, prefix, command->usage);
	if (tables->options)
		write_string(out, "\nOptions:\n");
	for (; tables->options; tables++)
		for (const struct option *option = tables->options; option->name; option++)
			if (option->parse != option_refuse)
				write_option(out, option);
	write_string(out, "\nExamples:\n");
	write_lines(out, "", command->examples);
	return writer_flush(out) ? STATUS_FAILED : STATUS_OK;
}
