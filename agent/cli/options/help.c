// SPDX-License-Identifier: MIT
#include "agent/cli/options/help.h"

#include <stdio.h>

#include "agent/base/board_rows.h"
#include "agent/base/writer.h"

#define SYNTAX_COLUMNS 24

/* In the order of the help, which starts with what most users need. */
static const struct {
	enum topic topic;
	const char *words;
} headings[] = {
	{ TOPIC_WHAT, "What to record" },
	{ TOPIC_TIME, "For how long" },
	{ TOPIC_TASKS, "Which tasks and CPUs" },
	{ TOPIC_OUTPUT, "Where it goes" },
	{ TOPIC_FLIGHT, "Flight recorder" },
	{ TOPIC_SAMPLES, "Samples" },
	{ TOPIC_COLLECTOR, "To a collector" },
	{ TOPIC_CONSOLE, "To a console" },
	{ TOPIC_BUFFERS, "Memory and speed" },
	{ TOPIC_REPLAY, "Replay" },
	{ TOPIC_OTHER, "Other options" },
	{ TOPIC_NO_EFFECT, "Flags of perf that have no effect" },
};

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

/* Every board parses these options, so that it can say what it lacks. */
static bool board_lacks(enum topic topic)
{
	if (topic == TOPIC_CONSOLE)
		return !BOARD_HAS(BOARD_SINKS, console) && !BOARD_HAS(BOARD_SINKS, serial);
	return topic == TOPIC_REPLAY && !BOARD_HAS(BOARD_SOURCES, replay);
}

/* Returns whether the topic has any option. If it has none, the heading is left out too. */
static bool write_topic(struct writer *out, const struct command *command,
			const struct option_table *tables, enum topic topic, const char *heading)
{
	bool any = false;

	for (; tables->options && !board_lacks(topic); tables++) {
		for (const struct option *option = tables->options; option->name; option++) {
			if (option->topic != topic || tables->options == command->unlisted)
				continue;
			if (!any)
				write_format(out, "\n%s:\n", heading);
			write_option(out, option);
			any = true;
		}
	}
	return any;
}

enum status help_show_command(const struct command *command, const struct option_table *tables)
{
	struct writer *out = standard_output();
	bool grouped = false;
	char prefix[64];

	snprintf(prefix, sizeof(prefix), "auxtap %s ", command->name);
	write_format(out, "auxtap %s: %s\n\nUsage:\n", command->name, command->summary);
	write_lines(out, prefix, command->usage);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		bool is_only = headings[i].topic == TOPIC_OTHER && !grouped;

		grouped |= write_topic(out, command, tables, headings[i].topic,
				       is_only ? "Options" : headings[i].words);
	}
	write_string(out, "\nExamples:\n");
	write_lines(out, "", command->examples);
	return writer_flush(out) ? STATUS_FAILED : STATUS_OK;
}
