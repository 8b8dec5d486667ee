/* SPDX-License-Identifier: MIT */
/* Fields of any number of bits, packed from the lowest bit of each byte upwards. */
#ifndef AUXTAP_PROTO_CODEC_BIT_STREAM_H
#define AUXTAP_PROTO_CODEC_BIT_STREAM_H

#include <limits.h>

#include "proto/base/bytes.h"

#define BITS_AT_ONCE 56 /* The widest field: a word, less the bits of an unfinished byte. */

/* It stores whole words, so a word must fit at limit. Once at reaches limit, the output is void. */
struct bit_writer {
	uint8_t *at, *limit;
	uint64_t pending;
	unsigned int pending_bits;
};

/* Bits past the end read as zero, so a parser checks bytes_taken() once, at its end. */
struct bit_reader {
	struct span in;
	size_t position; /* In bits. */
};

static inline uint64_t low_bits(uint64_t value, unsigned int count)
{
	return value & (((uint64_t)1 << count) - 1);
}

/* The position of the highest bit that is set. The value is not zero. */
static inline unsigned int top_bit(uint64_t value)
{
	return 63 ^ (unsigned int)__builtin_clzll(value);
}

/* The value has no bits beyond count. */
static inline void put_bits(struct bit_writer *out, uint64_t value, unsigned int count)
{
	uint64_t word = out->pending | value << out->pending_bits;
	unsigned int bits = out->pending_bits + count;
	uint8_t *at = out->at;

	store_le64(at, word);
	out->at = MIN(at + bits / CHAR_BIT, out->limit);
	out->pending = word >> bits / CHAR_BIT * CHAR_BIT;
	out->pending_bits = bits % CHAR_BIT;
}

static inline void pad_to_byte(struct bit_writer *out)
{
	put_bits(out, 0, -out->pending_bits % CHAR_BIT);
}

/* At least the next BITS_AT_ONCE bits. */
static inline uint64_t peek_bits(const struct bit_reader *from)
{
	size_t at = from->position / CHAR_BIT;
	uint64_t word = 0;

	if (at + sizeof(word) <= from->in.bytes)
		word = load_le64(from->in.data + at);
	else
		for (size_t i = from->in.bytes; i > at; i--)
			word = word << CHAR_BIT | from->in.data[i - 1];
	return word >> from->position % CHAR_BIT;
}

static inline uint64_t take_bits(struct bit_reader *from, unsigned int count)
{
	uint64_t value = low_bits(peek_bits(from), count);

	from->position += count;
	return value;
}

static inline size_t bytes_taken(const struct bit_reader *from)
{
	return (from->position + CHAR_BIT - 1) / CHAR_BIT;
}

#endif
