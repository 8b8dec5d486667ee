// SPDX-License-Identifier: MIT
/* Prints a capture on stdout. */
#include "agent/node/link/console/console.h"
#include "platform/fs/file.h"

static enum status use_stdout(struct sink *sink, const char *destination)
{
	struct console *console = sink->state;

	(void)destination;
	sink->name = "the console";
	sink->uses_stdout = true;
	console->printer.fd = FD_STDOUT;
	console->request_fd =
		!file_is_terminal(FD_STDIN) && file_is_terminal(FD_STDOUT) ? FD_STDOUT : FD_STDIN;
	return STATUS_OK;
}

static enum status open_sink(struct sink *sink, const struct link_settings *settings)
{
	return console_open(sink, settings, use_stdout);
}

const struct sink_row console_sink = {
	.word = "console",
	.usage = "console",
	.options = SINK_TAKES_PRINTING,
	.takes_several = true,
	.is_one_shot = true,
	.prints_text = true,
	.state_bytes = sizeof(struct console),
	.extra_bytes = console_extra_bytes,
	.open = open_sink,
	.start = console_start,
	.deliver = console_deliver,
	.close = console_close,
};
