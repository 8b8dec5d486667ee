// SPDX-License-Identifier: MIT
/* Picks the command. A board's BOARD_COMMANDS names the ones that it carries. */
#include <errno.h>

#include "agent/base/writer.h"
#include "agent/cli/options/options.h"
#include "agent/cli/version.h"
#include "board.h"
#include "platform/base/limits.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"
#include "platform/process/wait.h"
#include "proto/base/text.h"

/* The arguments and the environment may take half of it. */
#define LEAST_STACK_BYTES (256 * KIB)

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,

BOARD_COMMANDS(DECLARE)
static const struct command *const commands[] = { BOARD_COMMANDS(ADDRESS) NULL };

static void write_overview(struct writer *out)
{
	write_string(out, "auxtap records hardware traces where perf does not fit.\n\n"
			  "Usage:\n  auxtap COMMAND [OPTION]...\n  auxtap COMMAND --help\n"
			  "  auxtap --version\n\nCommands:\n");
	for (size_t i = 0; commands[i]; i++)
		write_format(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
	write_string(out, "\nExit status: 0 done, 1 failed, 2 wrong usage, "
			  "3 done but with loss or damage.\n");
}

static enum status run_command(int argc, char **argv)
{
	struct nearest nearest = { .word = argv[0] };

	for (size_t i = 0; commands[i]; i++) {
		if (!strcmp(argv[0], commands[i]->name))
			return commands[i]->run(argc, argv);
		nearest_offer(&nearest, commands[i]->name);
	}
	say("this %s build has no command \"%s\"; auxtap --help lists them", BOARD_NAME, argv[0]);
	hint_nearest(nearest.best);
	return STATUS_USAGE;
}

static enum status dispatch(int argc, char **argv)
{
	char help[] = "--help";

	if (stack_limit_bytes() < LEAST_STACK_BYTES)
		return fail(
			"the stack is limited to %s, and auxtap needs %s: run ulimit -s %u first",
			size_text(stack_limit_bytes()).text, size_text(LEAST_STACK_BYTES).text,
			(unsigned int)(LEAST_STACK_BYTES / KIB));
	if (argc < 2)
		return misuse("no command given; auxtap --help lists them");
	if (argc > 2 && !strcmp(argv[1], "help"))
		return run_command(2, (char *[]){ argv[2], help, NULL });
	if (!strcmp(argv[1], help) || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
		write_overview(standard_output());
	else if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version"))
		version_write(standard_output());
	else
		return run_command(argc - 1, argv + 1);
	return STATUS_OK;
}

int main(int argc, char **argv)
{
	enum status status;
	int error;

	/* Whoever starts a flight recorder cannot tell when it is armed. */
	signals_hold(SIGUSR2);
	file_reserve_standard();
	memory_protect_relocated();
	signals_ignore_write_faults();
	status = dispatch(argc, argv);
	progress_clear();
	error = standard_output_flush();
	/* A reader such as head has all that it wanted. */
	if (error && error != -EPIPE)
		status = fail("cannot write to stdout: %s", error_text(error));
	return (int)status;
}
