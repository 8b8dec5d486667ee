/* SPDX-License-Identifier: MIT */
/* When a capture started, even if its node's clock was unset. docs/internals/store.md has why. */
#ifndef AUXTAP_PROTO_FORMAT_DATING_H
#define AUXTAP_PROTO_FORMAT_DATING_H

#include "proto/format/receipt.h"
#include "proto/format/section.h"

/* All but the first mean that the node's clock was unset at the start. */
enum dated_by {
	DATED_BY_NODE,
	DATED_BY_COLLECTOR, /* The node's clock, less the offset that the collector measured. */
	DATED_BY_STEP,	    /* The node's clock, as it was set during the capture. */
	DATED_BY_RECEIPT,   /* The start is not known. This is when a collector received it. */
	DATED_BY_NOTHING,   /* The start is not known. This is what the unset clock read. */
	DATINGS,
};

struct date {
	uint64_t wall_ns;
	enum dated_by by;
};

struct date_evidence {
	const struct identity *identity;
	const struct receipt *receipt; /* That of the first delivery, or NULL. */
	uint64_t duration_ns;
	/* The start by the clock's setting after the capture's last step, or 0 if it has none. */
	uint64_t stepped_start_ns;
};

struct date date_capture(struct date_evidence evidence);
/* Whether the date is the same whatever steps the capture holds, so that none need be sought. */
bool date_is_settled(struct date_evidence evidence);

#endif
