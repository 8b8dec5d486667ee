// SPDX-License-Identifier: MIT
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "proto/base/endpoint.h"

static void assert_parses(const char *text, const char *host, uint16_t port)
{
	struct endpoint endpoint;

	assert_int_equal(endpoint_parse(&endpoint, text), 0);
	assert_string_equal(endpoint.host, host);
	assert_int_equal(endpoint.port, port);
}

static void takes_names_and_both_families(void **state)
{
	(void)state;
	assert_parses("lab.example:65535", "lab.example", 65535);
	assert_parses("[fe80::1%eth0]:1", "fe80::1%eth0", 1);
	assert_parses(":0", "", 0);
}

static void refuses_all_else(void **state)
{
	const char *bad[] = { "",	"lab",	 "lab:",    "lab:65536", "lab:1/", "lab:-1",
			      "::1:80", "[::1]", "[::1:80", "a/b:1",	 "lab:0x1" };
	char too_long[HOST_NAME_SIZE + sizeof(":1")];
	struct endpoint endpoint;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(endpoint_parse(&endpoint, bad[i]), -EINVAL);
	memset(too_long, 'a', HOST_NAME_SIZE);
	memcpy(too_long + HOST_NAME_SIZE, ":1", sizeof(":1"));
	assert_int_equal(endpoint_parse(&endpoint, too_long), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(takes_names_and_both_families),
		cmocka_unit_test(refuses_all_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
