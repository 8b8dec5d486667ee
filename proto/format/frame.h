/* SPDX-License-Identifier: MIT */
/*
 * The frame: the unit of a capture file, of the ring and of the link. docs/internals/format.md has
 * the bytes.
 *
 *   header (48) | meta (fixed fields of the type, never compressed) | data (through a codec)
 *
 * The header has a CRC of its own, so that a reader in search of the next frame trusts no length.
 */
#ifndef AUXTAP_PROTO_FORMAT_FRAME_H
#define AUXTAP_PROTO_FORMAT_FRAME_H

#include "proto/base/bytes.h"
#include "proto/codec/codec.h"

#define FRAME_SYNC	     0x54584189u /* "\x89AXT" */
#define FRAME_VERSION	     1
#define FRAME_HEADER_BYTES   48
#define FRAME_MAX_META_BYTES 256
#define FRAME_MAX_RAW_BYTES  CODEC_MAX_RAW_BYTES
/* The most that a frame with this much data takes: no codec makes data larger. */
#define FRAME_BOUND(raw_bytes) (FRAME_HEADER_BYTES + FRAME_MAX_META_BYTES + (size_t)(raw_bytes))
#define FRAME_MAX_BYTES	       FRAME_BOUND(FRAME_MAX_RAW_BYTES)

/*
 * The range that a type is in says how to treat it, so that a collector can store types that are
 * newer than itself.
 */
enum frame_type {
	/* Numbered as they enter the ring. */
	FRAME_RECORDS = 1, /* Whole perf records. */
	FRAME_AUX = 2,
	FRAME_GAP = 3,
	FRAME_END = 4,
	FRAME_LOG = 5, /* Whole kernel log lines: see log_line.h. */
	FRAME_NOTE = 6,
	FRAME_TRIGGER_HIT = 7, /* A copy of the sample that fired a trigger. */
	FRAME_COUNTERS = 8,    /* Whole readings of counters: see counter.h. */
	FRAME_TLP_PLACES = 9,  /* Only in a slice: see tlp_places.h. */

	/* Stored ahead of the numbered frames of each file. */
	FRAME_FIRST_UNNUMBERED = 0x40,
	FRAME_DESCRIPTION = 0x40,
	FRAME_RECEIPT = 0x41, /* A collector adds it. */
	FRAME_HOLE = 0x42,    /* Empty. This file starts late because frames were lost. */

	/* Messages between agent and collector; never stored. */
	FRAME_FIRST_MESSAGE = 0x80,
};

enum frame_flag {
	/* An AUX frame's data ends where the kernel had stopped writing. */
	FRAME_ENDS_COMMIT = 1 << 0,
	FRAME_STARTS_ROUND = 1 << 1, /* Every buffer has been drained since the last such frame. */
	FRAME_ENDS_DESCRIPTION = 1 << 2, /* DESCRIPTION: the last one. */
};

struct frame_header {
	uint8_t type;  /* enum frame_type */
	uint8_t codec; /* enum codec_id */
	uint8_t flags; /* enum frame_flag */
	/*
	 * The run is a random number for each recording. It tells the recording's frames from any
	 * that its data happens to contain.
	 */
	uint32_t run;
	uint16_t source;
	uint16_t meta_bytes;
	uint64_t seq;
	uint64_t time_ns;    /* On the capture's clock, which is that of its samples. */
	uint32_t raw_bytes;  /* The data, decoded. */
	uint32_t body_bytes; /* The meta and the stored data: all that follows the header. */
	uint32_t body_crc;
};

/* A frame with its data decompressed. The meta and the data are borrowed. */
struct frame {
	struct frame_header header;
	struct span meta, data;
};

static inline bool frame_is_numbered(const struct frame_header *header)
{
	return header->type < FRAME_FIRST_UNNUMBERED;
}

static inline size_t frame_bytes(const struct frame_header *header)
{
	return FRAME_HEADER_BYTES + (size_t)header->body_bytes;
}

void frame_header_encode(const struct frame_header *header, uint8_t out[FRAME_HEADER_BYTES]);

/*
 * Returns 0, -EBADMSG if this is no intact header, -EPROTONOSUPPORT for an intact one of another
 * version, or -EMSGSIZE if its lengths are past the format's limits.
 */
int frame_header_decode(struct frame_header *header, const uint8_t in[FRAME_HEADER_BYTES]);

/*
 * Writes the whole frame to out, which has room for header, meta and data, and returns its size.
 * Fills in the header's codec, lengths and CRC. With no scratch the data is stored as it is.
 */
size_t frame_encode(struct frame *frame, enum codec_hint hint, void *scratch, uint8_t *out);

/* Whether the header->body_bytes at body are the ones that were written. */
bool frame_body_intact(const struct frame_header *header, const uint8_t *body);

/*
 * Sets frame->meta and frame->data from frame->header and an intact body. They point into body or
 * into raw, which holds header.raw_bytes. Returns 0 or an error of codec_decode().
 */
int frame_decode(struct frame *frame, const uint8_t *body, void *scratch, uint8_t *raw);

#endif
