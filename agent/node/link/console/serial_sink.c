// SPDX-License-Identifier: MIT
/* Prints a capture on a serial port. */
#include "agent/base/port.h"
#include "agent/node/link/console/console.h"
#include "platform/fs/file.h"

#define SERIAL_PREFIX "serial:"

static enum status open_port(struct sink *sink, const char *destination)
{
	struct console *console = sink->state;
	struct file_status file;
	struct port port;
	enum status status = port_parse(&port, destination + strlen(SERIAL_PREFIX));

	if (status)
		return status;
	/* The port is put in raw mode, in which the shell's own terminal would lose Ctrl-C. */
	if (!path_status(port.path, &file) && file_status_is_stdout(&file))
		return misuse("%s is this command's own output; use -o console", port.path);
	status = port_open(&console->terminal, &port);
	console->printer.fd = console->request_fd = console->terminal.fd;
	return status;
}

static enum status open_sink(struct sink *sink, const struct link_settings *settings)
{
	return console_open(sink, settings, open_port);
}

const struct sink_row serial_sink = {
	.prefix = SERIAL_PREFIX,
	.usage = SERIAL_PREFIX "TTY",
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
