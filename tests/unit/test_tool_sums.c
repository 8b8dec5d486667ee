// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "platform/tls/md5.h"
#include "proto/base/cksum.h"

/* What md5sum and cksum print for so many letters x, around the lengths at which padding changes.
 */
static const struct {
	size_t bytes;
	uint32_t cksum;
	const char *md5;
} known[] = {
	{ 0, 4294967295U, "\xd4\x1d\x8c\xd9\x8f\x00\xb2\x04\xe9\x80\x09\x98\xec\xf8\x42\x7e" },
	{ 55, 3331894642U, "\x04\x36\x44\x20\xe2\x5c\x51\x2f\xd9\x58\xa7\x07\x38\xaa\x8f\x72" },
	{ 56, 1621966380U, "\x66\x8a\x72\xd5\xba\x17\xf0\x8e\x62\xda\xbc\xaf\xad\x6d\xb1\x4b" },
	{ 63, 1190212677U, "\x7d\xc2\xca\x20\x81\x06\xa2\xf7\x03\x56\x7b\xdf\xf9\x9d\x89\x81" },
	{ 64, 751590095U, "\xc1\xbb\x4f\x81\xd8\x92\xb2\xd5\x79\x47\x68\x2a\xeb\x25\x24\x56" },
	{ 256, 3985556000U, "\xc7\xa1\x39\xa2\xb8\xe9\x21\x64\x27\x6f\x77\x89\x17\xba\x10\xb9" },
	{ 1000, 3999126958U, "\x39\x85\x33\xd4\x81\x11\xe9\xf6\x64\xb1\xf6\x4c\xb1\x0c\x4b\x63" },
};

static void sums_match_the_tools(void **state)
{
	uint8_t letters[1000], digest[MD5_BYTES];

	(void)state;
	memset(letters, 'x', sizeof(letters));
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		struct span data = { letters, known[i].bytes };

		md5(data, digest);
		assert_memory_equal(digest, known[i].md5, MD5_BYTES);
		assert_int_equal(posix_cksum(data), known[i].cksum);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(sums_match_the_tools) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
