// SPDX-License-Identifier: MIT
/* Each length is covered by moves of one width, of which the last may overlap the one before. */
#include "platform/base/short_copy.h"

#include <stdint.h>

typedef uint32_t __attribute__((aligned(1), may_alias)) word;
typedef uint8_t __attribute__((vector_size(16), aligned(1), may_alias)) vector;

/* Keeps the compiler from knowing a loop for what it is, and making it a call to ourselves. */
#define CONCEAL(index) __asm__("" : "+r"(index))

#define COPY_BY(type, to, from, bytes)                                       \
	do {                                                                 \
		size_t last = (bytes) - sizeof(type);                        \
		for (size_t at = 0; at < last; at += sizeof(type)) {         \
			CONCEAL(at);                                         \
			*(type *)((to) + at) = *(const type *)((from) + at); \
		}                                                            \
		*(type *)((to) + last) = *(const type *)((from) + last);     \
	} while (0)

#define FILL_BY(type, to, pattern, bytes)                            \
	do {                                                         \
		size_t last = (bytes) - sizeof(type);                \
		for (size_t at = 0; at < last; at += sizeof(type)) { \
			CONCEAL(at);                                 \
			*(type *)((to) + at) = (pattern);            \
		}                                                    \
		*(type *)((to) + last) = (pattern);                  \
	} while (0)

void *__wrap_memcpy(void *to, const void *from, size_t bytes)
{
	const uint8_t *in = from;
	uint8_t *out = to;

	if (bytes > SHORT_COPY_BYTES)
		return __real_memcpy(to, from, bytes);
	if (bytes >= sizeof(vector))
		COPY_BY(vector, out, in, bytes);
	else if (bytes >= sizeof(word))
		COPY_BY(word, out, in, bytes);
	else if (bytes)
		COPY_BY(uint8_t, out, in, bytes);
	return to;
}

void *__wrap_memset(void *to, int value, size_t bytes)
{
	uint8_t *out = to, byte = (uint8_t)value;

	if (bytes > SHORT_COPY_BYTES)
		return __real_memset(to, value, bytes);
	if (bytes >= sizeof(vector))
		FILL_BY(vector, out, (vector){ 0 } + byte, bytes);
	else if (bytes >= sizeof(word))
		FILL_BY(word, out, byte * (UINT32_MAX / UINT8_MAX), bytes);
	else if (bytes)
		FILL_BY(uint8_t, out, byte, bytes);
	return to;
}
