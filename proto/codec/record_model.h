/* SPDX-License-Identifier: MIT */
/* What the record filter's encoder and decoder agree on. */
#ifndef AUXTAP_PROTO_CODEC_RECORD_MODEL_H
#define AUXTAP_PROTO_CODEC_RECORD_MODEL_H

#include "proto/codec/record_filter.h"

#define WORD	      sizeof(uint64_t)
#define LANE	      sizeof(uint32_t)
#define CHUNK	      (32 * LANE) /* One mask has a bit for each of its lanes. */
#define SIZE_AT	      6
#define LENGTHS_BYTES (3 * sizeof(uint32_t))

/* Lane 1 holds the size, which never changes, so its bit in a record's first mask is free. */
#define OPENS_KIND    2u
#define TIME_AT_SHIFT 8

/* A time's first byte says by its lowest set bit how many bytes there are, or is this. */
#define WHOLE_WORD_FOLLOWS 0

static inline uint32_t *pace_between(struct record_filter *filter, size_t slot_before, size_t slot)
{
	return &filter->paces[slot_before * (RECORD_PACES / RECORD_SLOTS) ^ slot];
}

/* The mask of all lanes in a chunk from whose start the record has that many bytes. */
static inline uint32_t lanes_within(size_t bytes)
{
	return bytes < CHUNK ? (1u << bytes / LANE) - 1 : UINT32_MAX;
}

#endif
