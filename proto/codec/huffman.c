// SPDX-License-Identifier: MIT
#include "proto/codec/huffman.h"

#include <errno.h>

enum {
	SYMBOLS = 256,
	LONGEST_CODE = 11,
	LENGTH_BITS = 4,
	COUNT_BITS = 16,
	CODES_AT_ONCE = BITS_AT_ONCE / LONGEST_CODE,
};

/* The symbols that occur, in rising order, with the length and the bits of each one's code. */
struct code {
	unsigned int used;
	uint8_t symbols[SYMBOLS], lengths[SYMBOLS];
	uint16_t words[SYMBOLS];
};

/* An Elias gamma code, in which small numbers are short. The value is at least 1. */
static void put_gamma(struct bit_writer *out, size_t value)
{
	unsigned int top = top_bit(value);

	put_bits(out, (low_bits(value, top) << 1 | 1) << top, 2 * top + 1);
}

/* A malformed number comes out too large for any use. */
static size_t take_gamma(struct bit_reader *from)
{
	unsigned int top = (unsigned int)__builtin_ctzll(peek_bits(from) | 1u << COUNT_BITS);

	return (size_t)(take_bits(from, 2 * top + 1) >> (top + 1) | 1u << top);
}

/* Gives out the canonical codes, first bit lowest. Returns false unless they form a full tree. */
static bool assign_words(struct code *code)
{
	unsigned int next[1 << LENGTH_BITS] = { 0 }, first = 0;

	for (unsigned int i = 0; i < code->used; i++)
		next[code->lengths[i]]++;
	for (unsigned int length = 0; length <= LONGEST_CODE; length++) {
		unsigned int count = next[length];

		next[length] = 2 * first;
		first = 2 * first + count;
	}
	for (unsigned int i = 0; i < code->used; i++) {
		unsigned int word = next[code->lengths[i]]++, reversed = 0;

		for (unsigned int bit = 0; bit < code->lengths[i]; bit++, word >>= 1)
			reversed = reversed << 1 | (word & 1);
		code->words[i] = (uint16_t)reversed;
	}
	return first == 1 << LONGEST_CODE;
}

/*
 * Builds Huffman's tree over leaves that are sorted by weight, with no weight below floor, and
 * returns its depth. Inner nodes arise in order of weight too, so the lightest node is always at
 * the front of one of the two rows.
 */
static unsigned int build_tree(struct code *code, const uint32_t *leaves, uint32_t floor)
{
	uint32_t weights[2 * SYMBOLS] = { 0 };
	uint16_t parents[2 * SYMBOLS] = { 0 }, depths[2 * SYMBOLS] = { 0 };
	unsigned int used = code->used, root = 2 * used - 2, leaf = 0, inner = used, deepest = 0;

	for (unsigned int i = 0; i < used; i++)
		weights[i] = MAX(leaves[i] / SYMBOLS, floor);
	for (unsigned int node = used; node <= root; node++) {
		for (int child = 0; child < 2; child++) {
			bool is_leaf =
				leaf < used && (inner == node || weights[leaf] <= weights[inner]);
			unsigned int lightest = is_leaf ? leaf++ : inner++;

			weights[node] += weights[lightest];
			parents[lightest] = (uint16_t)node;
		}
	}
	for (unsigned int node = root; node--;)
		depths[node] = depths[parents[node]] + 1;
	for (unsigned int i = 0; i < used; i++) {
		code->lengths[leaves[i] % SYMBOLS] = (uint8_t)depths[i];
		deepest = MAX(deepest, depths[i]);
	}
	return deepest;
}

static void choose_code(struct code *code, const uint8_t *symbols, size_t count)
{
	/* Two tallies take turns, so that a run of one symbol does not wait on one counter. */
	uint32_t even[SYMBOLS] = { 0 }, odd[SYMBOLS] = { 0 };
	/* Each is a weight, with the symbol's index in code as its lowest byte. */
	uint32_t leaves[SYMBOLS] = { 0 };
	uint32_t floor = (uint32_t)(count >> LONGEST_CODE) + 1;

#pragma GCC unroll 4
	for (size_t i = 1; i < count; i += 2) {
		even[symbols[i - 1]]++;
		odd[symbols[i]]++;
	}
	even[symbols[count - 1]] += count % 2;
	code->used = 0;
	for (unsigned int symbol = 0; symbol < SYMBOLS; symbol++) {
		uint32_t weight = even[symbol] + odd[symbol], leaf = weight * SYMBOLS + code->used;
		unsigned int at = code->used;

		if (!weight)
			continue;
		for (; at && leaves[at - 1] > leaf; at--)
			leaves[at] = leaves[at - 1];
		leaves[at] = leaf;
		code->symbols[code->used++] = (uint8_t)symbol;
	}
	/* Counting the rarest symbols as more common flattens the tree. */
	while (build_tree(code, leaves, floor) > LONGEST_CODE)
		floor *= 2;
	assign_words(code);
}

static void put_symbols(struct bit_writer *to, const struct code *code, const uint8_t *symbols,
			size_t count)
{
	uint32_t words[SYMBOLS], lengths[SYMBOLS];
	struct bit_writer out = *to;

	for (unsigned int i = 0; i < code->used; i++) {
		words[code->symbols[i]] = code->words[i];
		lengths[code->symbols[i]] = code->lengths[i];
	}
	for (; count >= CODES_AT_ONCE; count -= CODES_AT_ONCE, symbols += CODES_AT_ONCE) {
		uint64_t group = 0;
		unsigned int bits = 0;

#pragma GCC unroll 5
		for (int i = CODES_AT_ONCE - 1; i >= 0; i--) {
			group = group << lengths[symbols[i]] | words[symbols[i]];
			bits += lengths[symbols[i]];
		}
		put_bits(&out, group, bits);
	}
	for (; count; count--, symbols++)
		put_bits(&out, words[*symbols], lengths[*symbols]);
	*to = out;
}

void huffman_encode(struct bit_writer *out, const uint8_t *symbols, size_t count)
{
	struct code code;
	size_t next = 0;

	put_gamma(out, count + 1);
	if (!count)
		return;
	choose_code(&code, symbols, count);
	put_gamma(out, code.used);
	for (unsigned int i = 0; i < code.used; i++) {
		put_gamma(out, code.symbols[i] - next + 1);
		put_bits(out, code.lengths[i], LENGTH_BITS);
		next = code.symbols[i] + 1u;
	}
	put_symbols(out, &code, symbols, count);
}

static bool take_code(struct bit_reader *from, struct code *code)
{
	size_t used = take_gamma(from), next = 0;

	for (code->used = 0; code->used < used; code->used++) {
		size_t symbol = next + take_gamma(from) - 1;
		uint8_t length = (uint8_t)take_bits(from, LENGTH_BITS);

		if (symbol >= SYMBOLS || length > LONGEST_CODE)
			return false;
		code->symbols[code->used] = (uint8_t)symbol;
		code->lengths[code->used] = length;
		next = symbol + 1;
	}
	return assign_words(code);
}

static void take_symbols(struct bit_reader *source, const struct code *code, uint8_t *symbols,
			 size_t count)
{
	/*
	 * For each value of the next bits: the symbol that they start, above the length of its
	 * code.
	 */
	uint16_t table[1 << LONGEST_CODE] = { 0 };
	struct bit_reader from = *source;
	unsigned int size = 1;

	for (unsigned int i = 0; i < code->used; i++)
		size = MAX(size, 1u << code->lengths[i]);
	for (unsigned int i = 0; i < code->used; i++)
		for (unsigned int at = code->words[i]; at < size; at += 1u << code->lengths[i])
			table[at] = (uint16_t)(code->symbols[i] << CHAR_BIT | code->lengths[i]);
	while (count) {
		uint64_t bits = peek_bits(&from);
		size_t group = count >= CODES_AT_ONCE ? CODES_AT_ONCE : 1;

#pragma GCC unroll 5
		for (size_t i = 0; i < group; i++) {
			uint16_t found = table[bits & (size - 1)];

			*symbols++ = (uint8_t)(found >> CHAR_BIT);
			bits >>= (uint8_t)found;
			from.position += (uint8_t)found;
		}
		count -= group;
	}
	*source = from;
}

int huffman_decode(struct bit_reader *from, uint8_t *symbols, size_t capacity)
{
	size_t count = take_gamma(from) - 1;
	struct code code;

	if (!count)
		return 0;
	if (count > capacity || !take_code(from, &code))
		return -EBADMSG;
	take_symbols(from, &code, symbols, count);
	return (int)count;
}
