// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "agent/base/capture_name.h"
#include "agent/cli/options/options.h"
#include "agent/desk/pull/fetch.h"
#include "agent/desk/pull/push.h"
#include "proto/base/text.h"

#define DEFAULT_BAUD	   115200
#define DEFAULT_TIMEOUT_NS (15 * NS_PER_S)
#define MAX_TIMEOUT_NS	   NS_PER_HOUR
#define MAX_ARGUMENT_BYTES (64 * KIB)

extern const struct command pull_command;

struct pull_settings {
	const char *output, *via, *push, *push_folder;
	uint64_t timeout_ns;
	bool force;
	struct port port;
	char **record_words;
};

static const struct option options[] = {
	{ "output", 'o', "FILE", "where to write the capture, or - for stdout", option_text,
	  OPTION_FIELD(pull_settings, output) },
	{ "via", 0, "COMMAND", "reach the console through this command, in place of a TTY",
	  option_text, OPTION_FIELD(pull_settings, via) },
	{ "push", 0, "BINARY", "first upload this auxtap into the node's RAM, unless it is there",
	  option_text, OPTION_FIELD(pull_settings, push) },
	{ "push-dir", 0, "FOLDER", "upload into this folder of the node, in RAM or not",
	  option_text, OPTION_FIELD(pull_settings, push_folder) },
	{ "timeout", 0, "TIME",
	  "how long the node may fail to answer, except while it records (15s)", option_duration,
	  OPTION_FIELD(pull_settings, timeout_ns), .min = NS_PER_S, .max = MAX_TIMEOUT_NS },
	{ "force", 0, NULL, "replace the capture at FILE, if there is one", option_flag,
	  OPTION_FIELD(pull_settings, force) },
	{ 0 },
};

static enum status check_record_words(char *const *words)
{
	bool in_command = false;
	size_t bytes = 0;

	for (; *words; words++) {
		in_command |= !strcmp(*words, "--");
		if (!in_command && (starts_with(*words, "-o") || starts_with(*words, "--output")))
			return misuse(
				"RECORD-ARGS hold %s, but pull chooses record's output: put "
				"-o FILE before the first --, and a second -- before a command",
				*words);
		bytes += strlen(*words) + 1;
	}
	if (bytes > MAX_ARGUMENT_BYTES)
		return misuse("RECORD-ARGS have %s, and the limit is %s", size_text(bytes).text,
			      size_text(MAX_ARGUMENT_BYTES).text);
	return STATUS_OK;
}

static enum status parse(struct pull_settings *settings, int argc, char **argv)
{
	const struct option_table tables[] = { { options, settings }, { 0 } };
	struct operands operands;
	enum status status = options_parse(&pull_command, tables, argc, argv, &operands);

	if (status)
		return status;
	if (operands.before_dashes != (settings->via ? 0 : 1))
		return misuse("pull needs one console, TTY[,BAUD] or --via COMMAND, "
			      "and -- before the arguments for record");
	if (!settings->output)
		return misuse("pull needs somewhere to write: -o FILE");
	if (settings->push_folder && !settings->push)
		return misuse("--push-dir needs --push BINARY");
	settings->record_words = operands.words + operands.before_dashes;
	status = check_record_words(settings->record_words);
	if (!status && !settings->via)
		status = port_parse(&settings->port, operands.words[0]);
	if (!settings->port.baud)
		settings->port.baud = DEFAULT_BAUD;
	return status;
}

static enum status pull_over_console(const struct pull_settings *settings,
				     const struct push_binary *binary, struct output_file *file)
{
	struct node_console *console = calloc(1, sizeof(*console));
	struct shell_loop loop = { .console = console };
	enum status status;

	if (!console)
		return fail("out of memory");
	console->timeout_ns = settings->timeout_ns;
	status = settings->via ? node_console_open_command(console, settings->via)
			       : node_console_open_tty(console, &settings->port);
	if (!status)
		status = shell_loop_start(&loop);
	if (!status && settings->push)
		status = push(&loop, binary, settings->push_folder);
	if (!status)
		status = fetch(&loop, settings->push, settings->record_words, file);
	shell_loop_leave(&loop);
	node_console_close(console);
	free(console);
	return status;
}

static enum status run_pull(int argc, char **argv)
{
	struct pull_settings settings = { .timeout_ns = DEFAULT_TIMEOUT_NS };
	struct push_binary binary = { 0 };
	struct output_file file;
	enum status status = parse(&settings, argc, argv);

	if (!status && settings.push)
		status = push_binary_load(&binary, settings.push);
	if (!status) {
		capture_name_notice(settings.output);
		/* Open the file before recording, because a capture cannot be taken again. */
		status = output_file_open(&file, settings.output,
					  OUTPUT_BINARY | (settings.force ? OUTPUT_FORCE : 0));
		if (!status)
			status = pull_over_console(&settings, &binary, &file);
		output_file_close(&file);
	}
	push_binary_free(&binary);
	return status;
}

const struct command pull_command = {
	.name = "pull",
	.summary = "record on a node through its serial console, and fetch the capture",
	.usage = "TTY[,BAUD] -o FILE [--push BINARY] -- RECORD-ARGS...\n"
		 "--via COMMAND -o FILE [--push BINARY] -- RECORD-ARGS...",
	.examples = "auxtap pull /dev/ttyUSB0 -o i2c.axt -- -a -e 'i2c:*' --duration 10s\n"
		    "auxtap pull /dev/ttyS1,57600 -o bmc.axt --push build/ast2600/auxtap -- -a\n"
		    "auxtap pull --via 'ssh -tt -p 2200 bmc7' -o host.axt -- -a --budget 60s",
	.run = run_pull,
};
