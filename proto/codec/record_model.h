/* SPDX-License-Identifier: MIT */
/* What the record filter's encoder and decoder agree on. */
#ifndef AUXTAP_PROTO_CODEC_RECORD_MODEL_H
#define AUXTAP_PROTO_CODEC_RECORD_MODEL_H

#include "proto/codec/record_filter.h"

#define WORD sizeof(uint64_t)
#define LANE sizeof(uint32_t)
/* Records are compared in lanes of 32 bits. A chunk is 32 lanes, with one bit each in a mask. */
#define CHUNK	      (32 * LANE)
#define SIZE_AT	      6
#define LENGTHS_BYTES (3 * sizeof(uint32_t))

/* Lane 1 holds the size, which never changes, so its bit in a record's first mask is free. */
#define OPENS_KIND    2u
#define TIME_AT_SHIFT 8

/*
 * The lowest set bit in a time's first byte says how many bytes it has. A first byte of 0 means
 * that a whole word follows.
 */
#define WHOLE_WORD_FOLLOWS 0

static inline uint32_t *pace_between(struct record_filter *filter, size_t slot_before, size_t slot)
{
	return &filter->paces[slot_before * (RECORD_PACES / RECORD_SLOTS) ^ slot];
}

/*
 * Returns the mask of a chunk's lanes that lie within the record, given how many bytes the record
 * has from the chunk's start.
 */
static inline uint32_t lanes_within(size_t bytes)
{
	return bytes < CHUNK ? (1u << bytes / LANE) - 1 : UINT32_MAX;
}

#endif
