/* SPDX-License-Identifier: MIT */
/* The meta of FRAME_RECEIPT: both clocks at the start of a connection, in ns since 1970. */
#ifndef AUXTAP_PROTO_FORMAT_RECEIPT_H
#define AUXTAP_PROTO_FORMAT_RECEIPT_H

#include "proto/format/frame.h"

#define RECEIPT_META_BYTES  16
#define RECEIPT_FRAME_BYTES (FRAME_HEADER_BYTES + RECEIPT_META_BYTES)

struct receipt {
	uint64_t collector_ns, agent_ns;
};

/* Puts the whole frame. */
void receipt_put(struct packer *packer, const struct receipt *receipt, uint32_t run);
/* Returns 0, or -EBADMSG and leaves receipt alone. */
int receipt_decode(struct receipt *receipt, struct span meta);

#endif
