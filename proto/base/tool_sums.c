// SPDX-License-Identifier: MIT
#include "proto/base/tool_sums.h"

#define MD5_BLOCK	 64
#define MD5_STEPS	 64
#define MD5_ROUND_STEPS	 16
#define MD5_PAD_START	 0x80
#define CKSUM_POLYNOMIAL 0x04c11db7U

/* RFC 1321: 2^32 times the sine of each step's number. */
static const uint32_t sines[MD5_STEPS] = {
	0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
	0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
	0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
	0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
	0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
	0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
	0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
	0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
	0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
	0xeb86d391,
};

static const struct md5_round {
	uint8_t first_word, word_stride, turns[4];
} rounds[] = {
	{ 0, 1, { 7, 12, 17, 22 } },
	{ 1, 5, { 5, 9, 14, 20 } },
	{ 5, 3, { 4, 11, 16, 23 } },
	{ 0, 7, { 6, 10, 15, 21 } },
};

static void md5_block(uint32_t state[4], const uint8_t *block)
{
	uint32_t a = state[0], b = state[1], c = state[2], d = state[3];

	for (size_t step = 0; step < MD5_STEPS; step++) {
		const struct md5_round *round = &rounds[step / MD5_ROUND_STEPS];
		const uint32_t mixes[] = { (b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d,
					   c ^ (b | ~d) };
		size_t word = (round->first_word + step * round->word_stride) % MD5_ROUND_STEPS;
		unsigned int turn = round->turns[step % ARRAY_SIZE(round->turns)];
		uint32_t sum = a + mixes[round - rounds] + sines[step] +
			       load_le32(block + word * sizeof(uint32_t));

		a = d;
		d = c;
		c = b;
		b += sum << turn | sum >> (32 - turn);
	}
	state[0] += a;
	state[1] += b;
	state[2] += c;
	state[3] += d;
}

void md5(struct span data, uint8_t digest[MD5_BYTES])
{
	uint32_t state[] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476 };
	size_t rest = data.bytes % MD5_BLOCK, whole = data.bytes - rest;
	size_t tail_bytes = ROUND_UP(rest + 1 + sizeof(uint64_t), MD5_BLOCK);
	uint8_t tail[2 * MD5_BLOCK] = { 0 };

	for (size_t at = 0; at < whole; at += MD5_BLOCK)
		md5_block(state, data.data + at);
	memcpy(tail, data.data + whole, rest);
	tail[rest] = MD5_PAD_START;
	store_le64(tail + tail_bytes - sizeof(uint64_t), (uint64_t)data.bytes * 8);
	for (size_t at = 0; at < tail_bytes; at += MD5_BLOCK)
		md5_block(state, tail + at);
	memcpy(digest, state, MD5_BYTES);
}

static uint32_t cksum_byte(uint32_t crc, uint8_t byte)
{
	crc ^= (uint32_t)byte << 24;
	for (int bit = 0; bit < 8; bit++)
		crc = crc << 1 ^ (crc >> 31 ? CKSUM_POLYNOMIAL : 0);
	return crc;
}

uint32_t posix_cksum(struct span data)
{
	uint32_t crc = 0;

	for (size_t i = 0; i < data.bytes; i++)
		crc = cksum_byte(crc, data.data[i]);
	for (size_t length = data.bytes; length; length >>= 8)
		crc = cksum_byte(crc, (uint8_t)length);
	return ~crc;
}
