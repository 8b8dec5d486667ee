// SPDX-License-Identifier: MIT
#include "agent/cli/options/options.h"
#include "agent/node/session/control_client.h"

extern const struct command mark_command;

static const struct option options[] = {
	{ "socket", 0, "PATH", "the recorder's --socket", option_text, OPTION_ALL_FIELDS },
	{ 0 },
};

static enum status run(int argc, char **argv)
{
	const char *path = NULL;
	const struct option_table tables[] = { { options, &path }, { 0 } };
	struct control_connection connection;
	struct operands words;
	enum status status = options_parse(&mark_command, tables, argc, argv, &words);

	if (status)
		return status;
	if (!path)
		return misuse("name the recorder with --socket PATH");
	if (words.count != 1 || !words.words[0][strspn(words.words[0], " \r\n")])
		return misuse("give the mark's text as one word, in quotes if it has blanks");
	status = control_ask(&connection, path, "mark", "the text", words.words[0]);
	if (!status && !control_expect(&connection, "marked"))
		status = STATUS_FAILED;
	file_close(&connection.fd);
	return status;
}

const struct command mark_command = {
	.name = "mark",
	.summary = "put a line of text on a running recording's timeline",
	.usage = "--socket PATH TEXT",
	.examples = "auxtap mark --socket /run/auxtap/agent/socket 'firmware update starts'",
	.run = run,
};
