/* SPDX-License-Identifier: MIT */
/*
 * What the console sink and the serial sink share. Each holds a capture until it has ended, and
 * then prints it as lines of text.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_CONSOLE_CONSOLE_H
#define AUXTAP_AGENT_NODE_LINK_CONSOLE_CONSOLE_H

#include "agent/node/link/console/printer.h"
#include "agent/node/link/sink.h"
#include "platform/net/serial.h"

struct console {
	struct printer printer;
	struct serial terminal;
	struct exit_cleanup unblocked;
	int request_fd;
	bool was_blocking;
};

/* The operations of sink.h. open_terminal must set printer.fd and request_fd. */
size_t console_extra_bytes(const struct link_settings *settings);
enum status console_open(struct sink *sink, const struct link_settings *settings,
			 enum status (*open_terminal)(struct sink *sink, const char *destination));
enum status console_start(struct sink *sink, const struct delivery *delivery);
enum status console_deliver(struct sink *sink, struct sink_io *io);
void console_close(struct sink *sink);

#endif
