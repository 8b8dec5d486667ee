/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_FS_TERMINAL_H
#define AUXTAP_PLATFORM_FS_TERMINAL_H

#include <stddef.h>

/* 80 where the terminal does not say, as a serial line does not. */
size_t terminal_columns(int fd);

#endif
