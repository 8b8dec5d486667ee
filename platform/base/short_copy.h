/* SPDX-License-Identifier: MIT */
/*
 * memcpy and memset for a board whose libc is slow on short lengths. Its board.mk links with
 * --wrap, which sends every call here and gives libc's own functions the __real_ names.
 */
#ifndef AUXTAP_PLATFORM_BASE_SHORT_COPY_H
#define AUXTAP_PLATFORM_BASE_SHORT_COPY_H

#include <stddef.h>

/* Anything longer goes to libc. */
#define SHORT_COPY_BYTES 512

void *__wrap_memcpy(void *to, const void *from, size_t bytes);
void *__wrap_memset(void *to, int value, size_t bytes);
void *__real_memcpy(void *to, const void *from, size_t bytes);
void *__real_memset(void *to, int value, size_t bytes);

#endif
