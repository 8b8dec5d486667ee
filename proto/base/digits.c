// SPDX-License-Identifier: MIT
#include "proto/base/digits.h"

#define HEX_DIGIT_BITS 4

static const char hex_digits[] = "0123456789abcdef";

char *spell_decimal(char *at, uint64_t value, size_t columns)
{
	size_t digits = 1;
	char *end, *next;

	for (uint64_t limit = 10; digits < DECIMAL_MAX_DIGITS && value >= limit; limit *= 10)
		digits++;
	end = at + MAX(digits, columns);
	spell_padding(at, end - digits);
	for (next = end; digits--; value /= 10)
		*--next = (char)('0' + value % 10);
	return end;
}

char *spell_hex(char *at, uint64_t value, size_t least_digits)
{
	size_t bits = 64 - (size_t)__builtin_clzll(value | 1);
	char *end = at + MAX((bits + HEX_DIGIT_BITS - 1) / HEX_DIGIT_BITS, least_digits);

	for (char *next = end; next > at; value >>= HEX_DIGIT_BITS)
		*--next = hex_digits[value & 0xf];
	return end;
}

char *spell_text(char *at, const char *text)
{
	while (*text)
		*at++ = *text++;
	return at;
}

char *spell_padding(char *at, const char *column)
{
	/* Volatile keeps this a loop: musl's memset takes longer to start than these runs last. */
	for (; at < column; at++)
		*(volatile char *)at = ' ';
	return at;
}
