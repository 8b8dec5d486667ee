/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_TLS_MD5_H
#define AUXTAP_PLATFORM_TLS_MD5_H

#include "proto/base/bytes.h"

#define MD5_BYTES 16

/* What md5sum computes. It finds damage, but not forgery. */
void md5(struct span data, uint8_t digest[MD5_BYTES]);

#endif
