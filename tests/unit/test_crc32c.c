// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/base/bytes.h"
#include "proto/base/crc32c.h"

/* The usual check value, then two of RFC 3720's, B.4. */
static void matches_published_sums(void **state)
{
	uint8_t block[32] = { 0 };

	(void)state;
	assert_int_equal(crc32c(0, NULL, 0), 0);
	assert_int_equal(crc32c(0, "123456789", 9), 0xe3069283);
	assert_int_equal(crc32c_portable(0, "123456789", 9), 0xe3069283);
	assert_int_equal(crc32c(0, block, sizeof(block)), 0x8a9136aa);
	memset(block, 0xff, sizeof(block));
	assert_int_equal(crc32c(0, block, sizeof(block)), 0x62a8ab43);
}

static void matches_portable_at_any_offset_length_and_split(void **state)
{
	uint8_t data[600];

	(void)state;
	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = (uint8_t)crc32c_portable(1, &i, sizeof(i));
	for (size_t offset = 0; offset < sizeof(uint64_t); offset++) {
		for (size_t bytes = 0; offset + bytes <= sizeof(data); bytes++) {
			const uint8_t *at = data + offset;
			uint32_t expected = crc32c_portable(0, at, bytes);
			size_t cut = bytes / 3;

			assert_int_equal(crc32c(0, at, bytes), expected);
			assert_int_equal(crc32c(crc32c(0, at, cut), at + cut, bytes - cut),
					 expected);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(matches_published_sums),
		cmocka_unit_test(matches_portable_at_any_offset_length_and_split),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
