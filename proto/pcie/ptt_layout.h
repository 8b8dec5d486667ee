/* SPDX-License-Identifier: MIT */
/* The layout of a hisi_ptt entry, and what the filter's header and time sections share. */
#ifndef AUXTAP_PROTO_PCIE_PTT_LAYOUT_H
#define AUXTAP_PROTO_PCIE_PTT_LAYOUT_H

#include "proto/base/bytes.h"

/*
 * This marks small functions that run once for each entry, where a call would cost as much as the
 * work. They are always inlined, and short loops over entries are unrolled, except in a build for
 * size.
 */
#ifdef __OPTIMIZE_SIZE__
#define PER_ENTRY static inline
#define UNROLL_ENTRIES
#else
#define PER_ENTRY      static inline __attribute__((always_inline))
#define UNROLL_ENTRIES _Pragma("GCC unroll 4")
#endif

/* An entry's size in bytes, which also names its format. */
enum ptt_width {
	PTT_NARROW = 16, /* 4DW */
	PTT_WIDE = 32,	 /* 8DW */
};

/* Byte offsets. A narrow entry is the header alone, with the time packed into its first word. */
enum {
	WIDE_HEADER_AT = 8,
	WIDE_RESERVED_AT = 24,
	WIDE_TIME_AT = 28
};

#define WIDE_MARKER	  0xfffff800u
#define NARROW_TIME_BITS  11
#define NARROW_TIME_MASK  ((1u << NARROW_TIME_BITS) - 1)
#define NARROW_KIND_SHIFT 25 /* Fmt and Type */
#define WIDE_KIND_SHIFT	  24

/* Fibonacci hashing. It is part of the format. */
PER_ENTRY uint32_t hash_to_bits(uint64_t key, unsigned int bits)
{
	return (uint32_t)(key * 0x9e3779b97f4a7c15u >> (64 - bits));
}

/*
 * Each section has a 2-bit code for each entry. Four codes fill a byte, starting at its lowest
 * bits, so entries are filtered in groups of four.
 */
enum {
	CODE_BITS = 2,
	CODE_MASK = 3,
	CODES_PER_BYTE = 4
};

PER_ENTRY unsigned int get_code(const uint8_t *codes, size_t index)
{
	return codes[index / CODES_PER_BYTE] >> index % CODES_PER_BYTE * CODE_BITS & CODE_MASK;
}

/* Guesses about a frame look at this many entries, evenly spread. Shorter frames go unfiltered. */
#define PTT_SAMPLES 32

#endif
