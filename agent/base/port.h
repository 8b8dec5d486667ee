/* SPDX-License-Identifier: MIT */
/* A serial port as the user names it: TTY[,BAUD]. */
#ifndef AUXTAP_AGENT_BASE_PORT_H
#define AUXTAP_AGENT_BASE_PORT_H

#include <limits.h>

#include "agent/base/message.h"
#include "platform/net/serial.h"

struct port {
	char path[PATH_MAX];
	uint32_t baud; /* 0 keeps the port's own. */
};

enum status port_parse(struct port *port, const char *text);
enum status port_open(struct serial *serial, const struct port *port);

#endif
