/* SPDX-License-Identifier: MIT */
/* Enough of cmocka to run a unit test in a guest, for whose CPU the library is not at hand. */
#ifndef AUXTAP_TESTS_VM_CMOCKA_H
#define AUXTAP_TESTS_VM_CMOCKA_H

#include <assert.h>
#include <stdint.h>
#include <stdio.h>

struct CMUnitTest {
	const char *name;
	void (*run)(void **state);
};

#define cmocka_unit_test(test) ((struct CMUnitTest){ #test, test })
#define assert_int_equal(a, b) assert((uint64_t)(a) == (uint64_t)(b))
#define cmocka_run_group_tests(tests, setup, teardown) \
	run_tests(tests, sizeof(tests) / sizeof((tests)[0]))

static inline int run_tests(const struct CMUnitTest *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		tests[i].run(NULL);
		printf("%s: passed with a size_t of %zu bytes\n", tests[i].name, sizeof(size_t));
	}
	return 0;
}

#endif
