// SPDX-License-Identifier: MIT
#include "platform/fs/terminal.h"

#include <sys/ioctl.h>

#define DEFAULT_COLUMNS 80

size_t terminal_columns(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) || !size.ws_col ? DEFAULT_COLUMNS : size.ws_col;
}
