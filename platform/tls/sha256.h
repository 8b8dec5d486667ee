/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_PLATFORM_TLS_SHA256_H
#define AUXTAP_PLATFORM_TLS_SHA256_H

#include "proto/base/bytes.h"

#define SHA256_BYTES 32

void sha256(struct span data, uint8_t digest[SHA256_BYTES]);

#endif
