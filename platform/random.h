/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_RANDOM_H
#define AUXTAP_PLATFORM_RANDOM_H

#include <stddef.h>

/* For names and jitter, not for keys: it does not wait for the kernel's pool early in boot. */
void random_fill(void *out, size_t bytes);

#endif
