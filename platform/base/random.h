/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_BASE_RANDOM_H
#define AUXTAP_PLATFORM_BASE_RANDOM_H

#include <stdbool.h>
#include <stddef.h>

/* For names and jitter, not for keys: it does not wait for the kernel's pool early in boot. */
void random_fill(void *out, size_t bytes);

/* Whether keys can be made without waiting. */
bool random_is_ready(void);
/*
 * Blocks until keys can be made. From Linux 5.4 on, such a wait makes the kernel gather timing
 * noise.
 */
void random_await(void);

#endif
