/* SPDX-License-Identifier: MIT */
/* The meta of FRAME_RECEIPT: what a collector knew of both clocks at the start of a connection. */
#ifndef AUXTAP_PROTO_FORMAT_RECEIPT_H
#define AUXTAP_PROTO_FORMAT_RECEIPT_H

#include "proto/format/frame.h"

#define RECEIPT_META_BYTES  40
#define RECEIPT_FRAME_BYTES (FRAME_HEADER_BYTES + RECEIPT_META_BYTES)

struct receipt {
	uint64_t collector_ns, agent_ns; /* At the hello, since 1970. */
	/* The agent's clock is ahead by offset_ns, give or take error_ns. */
	bool has_offset;
	int64_t offset_ns;
	uint64_t error_ns;
	/* Since the agent's boot, if the process that said hello had recorded the capture, or 0. */
	uint64_t uptime_ns;
};

/*
 * Takes in that the agent read agent_ns at some time from earliest_ns to latest_ns on the
 * collector's clock. It replaces an earlier measurement.
 */
void receipt_measure(struct receipt *receipt, uint64_t agent_ns, uint64_t earliest_ns,
		     uint64_t latest_ns);

/* Puts the whole frame. */
void receipt_put(struct packer *packer, const struct receipt *receipt, uint32_t run);
/* Returns 0, or -EBADMSG and leaves receipt alone. */
int receipt_decode(struct receipt *receipt, struct span meta);

#endif
