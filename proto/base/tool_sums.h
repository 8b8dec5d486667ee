/* SPDX-License-Identifier: MIT */
/* What md5sum and cksum compute. They are for finding damage, not forgery. */
#ifndef AUXTAP_PROTO_BASE_TOOL_SUMS_H
#define AUXTAP_PROTO_BASE_TOOL_SUMS_H

#include "proto/base/bytes.h"

#define MD5_BYTES 16

void md5(struct span data, uint8_t digest[MD5_BYTES]);
uint32_t posix_cksum(struct span data);

#endif
