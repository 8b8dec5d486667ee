/* SPDX-License-Identifier: MIT */
/* The captures that a slot of a mirror holds. */
#ifndef AUXTAP_PROTO_FORMAT_MIRROR_CAPTURE_H
#define AUXTAP_PROTO_FORMAT_MIRROR_CAPTURE_H

#include "proto/format/mirror.h"

#define MIRROR_REASON_SIZE 256
/* The three frames of a cause fit in their room with this much of the log. */
#define MIRROR_LOG_BYTES (MIRROR_CAUSE_BYTES - 3 * FRAME_BOUND(MIRROR_REASON_SIZE))

/* Why a recorder's history ended. The texts are shorter than MIRROR_REASON_SIZE. */
struct mirror_ending {
	const char *trigger, *reason;
	struct span log; /* The data of a FRAME_LOG, or nothing. */
	uint64_t time_ns;
};

/* Encodes an ending for mirror_seal(). The result borrows storage. */
struct mirror_cause mirror_cause_encode(const struct mirror_header *slot,
					const struct mirror_ending *ending,
					uint8_t storage[MIRROR_CAUSE_BYTES]);

struct mirror_capture {
	size_t description_bytes; /* 0 if the description is damaged, and then there is nothing. */
	bool has_damage;
};

/*
 * Writes a part of a sealed slot as a capture, given the image from mirror_read(). Each frame keeps
 * its number, whatever has been damaged since an earlier delivery: a gap and empty frames stand in
 * for those that are no longer intact.
 */
struct mirror_capture mirror_capture_put(struct packer *out, const struct mirror_header *slot,
					 const uint8_t *image, enum mirror_part_kind kind);

#endif
