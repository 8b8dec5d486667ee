/* SPDX-License-Identifier: MIT */
/* Seeded random numbers, from a generator whose state is *seed. */
#ifndef AUXTAP_TESTS_UNIT_DRAW_H
#define AUXTAP_TESTS_UNIT_DRAW_H

#include <stddef.h>
#include <stdint.h>

#define DRAW_ANY ((uint64_t)1 << 32)

/* A number below limit, which is at most DRAW_ANY. */
static inline uint32_t draw(uint64_t *seed, uint64_t limit)
{
	*seed = *seed * 6364136223846793005u + 1442695040888963407u;
	return (uint32_t)((*seed >> 32) * limit >> 32);
}

/* A number of 1 to 64 bits. */
static inline uint64_t draw_bits(uint64_t *seed, unsigned int bits)
{
	uint64_t high = draw(seed, DRAW_ANY);

	return (high << 32 | draw(seed, DRAW_ANY)) >> (64 - bits);
}

static inline void fill_noise(uint64_t *seed, uint8_t *out, size_t bytes)
{
	while (bytes--)
		*out++ = (uint8_t)draw(seed, 256);
}

#endif
