/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_TLS_BASE64_H
#define AUXTAP_PLATFORM_TLS_BASE64_H

#include "proto/base/bytes.h"

/* Encodes as many bytes as fit in so many characters and a NUL, and returns how many. */
size_t base64_encode(char *text, size_t chars, struct span data);
/* Returns how many bytes it wrote, or 0 if the text is no base64 or they do not fit. */
size_t base64_decode(uint8_t *data, size_t capacity, const char *text);

#endif
