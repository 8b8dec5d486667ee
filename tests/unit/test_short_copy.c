// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "platform/base/short_copy.h"

enum {
	ALIGNMENTS = 17,
	LONGEST = SHORT_COPY_BYTES + 2,
	ROOM = LONGEST + 2 * ALIGNMENTS
};

void *__real_memcpy(void *to, const void *from, size_t bytes)
{
	return memcpy(to, from, bytes);
}

void *__real_memset(void *to, int value, size_t bytes)
{
	return memset(to, value, bytes);
}

static void every_length_and_alignment_is_as_in_libc(void **state)
{
	uint8_t from[ROOM], ours[ROOM] = { 0 }, libcs[ROOM] = { 0 };

	(void)state;
	for (size_t at = 0; at < ROOM; at++)
		from[at] = (uint8_t)(at * 7 + at / 256);
	for (size_t bytes = 0; bytes <= LONGEST; bytes++) {
		for (size_t at = 0; at < ALIGNMENTS; at++) {
			const uint8_t *in = from + at * 5 % ALIGNMENTS;
			int value = (int)bytes - (int)at * 3;

			assert_ptr_equal(__wrap_memcpy(ours + at, in, bytes), ours + at);
			memcpy(libcs + at, in, bytes);
			assert_memory_equal(ours, libcs, ROOM);
			assert_ptr_equal(__wrap_memset(ours + at, value, bytes), ours + at);
			memset(libcs + at, value, bytes);
			assert_memory_equal(ours, libcs, ROOM);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_length_and_alignment_is_as_in_libc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
