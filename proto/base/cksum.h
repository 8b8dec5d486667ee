/* SPDX-License-Identifier: MIT */
/* What the POSIX tool cksum computes. */
#ifndef AUXTAP_PROTO_BASE_CKSUM_H
#define AUXTAP_PROTO_BASE_CKSUM_H

#include "proto/base/bytes.h"

uint32_t posix_cksum(struct span data);

#endif
