/* SPDX-License-Identifier: MIT */
/* What this process may use of the machine. */
#ifndef AUXTAP_PLATFORM_BASE_LIMITS_H
#define AUXTAP_PLATFORM_BASE_LIMITS_H

#include <stddef.h>

size_t usable_cpu_count(void);
size_t stack_limit_bytes(void);
/* Raises the limit on open files as far as it may go, and returns it. */
size_t raise_descriptor_limit(void);

#endif
