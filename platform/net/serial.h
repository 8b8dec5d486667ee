/* SPDX-License-Identifier: MIT */
/* A terminal whose settings are put back on closing, and by any signal that ends the process. */
#ifndef AUXTAP_PLATFORM_NET_SERIAL_H
#define AUXTAP_PLATFORM_NET_SERIAL_H

#include <stdbool.h>
#include <stdint.h>
#include <termios.h>

#include "platform/process/exit_cleanup.h"

#define SERIAL_BITS_PER_CHAR 10 /* With the start and the stop bit. */

/* It must not move in memory while it is open. One that is all zeros counts as closed. */
struct serial {
	int fd;
	bool active, owns_fd;
	struct termios saved;
	struct exit_cleanup restore;
};

/*
 * Opens a port non-blocking, raw, 8N1 and without flow control. A baud of 0 keeps its speed.
 * Returns 0, -ENOTTY, -EINVAL for a speed that Linux or the port lacks, or open's error.
 */
int serial_open(struct serial *serial, const char *path, uint32_t baud);
/* Notes the settings of a terminal that is open already, and stays so. Returns 0 or -ENOTTY. */
int serial_borrow(struct serial *serial, int fd);
/* Turns off echo and line editing. Ctrl-C still signals. */
int serial_listen(const struct serial *serial);
void serial_close(struct serial *serial);

/* The speed of the terminal on fd. 0 if it has none, or is no terminal. */
uint32_t serial_baud(int fd);
/* Whether the terminal on fd sends CR LF for LF. */
bool serial_adds_return(int fd);

#endif
