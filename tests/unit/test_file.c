// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "platform/fs/file.h"

#define HUNG_SECONDS 60

static char folder[] = "/tmp/auxtap-file-XXXXXX";

/* tests.mk has the linker send the calls of stat() here. */
int stat_and_swap(const char *path, struct stat *status) __asm__("__wrap_stat");

/* Another user puts a FIFO in the place of "swapped" as soon as that has been looked at. */
int stat_and_swap(const char *path, struct stat *status)
{
	int result = fstatat(AT_FDCWD, path, status, 0);

	if (!strcmp(path, "swapped"))
		assert_true(!unlink(path) && !mkfifo(path, S_IRUSR));
	return result;
}

static void only_a_regular_file_is_opened(void **state)
{
	int fd = file_open_regular("/proc/self/exe");

	(void)state;
	assert_true(fd >= 0);
	file_close(&fd);
	assert_int_equal(file_open_regular("absent"), -ENOENT);
	assert_int_equal(file_open_regular("."), -NOT_REGULAR_FILE);
	assert_int_equal(file_open_regular("/dev/null"), -NOT_REGULAR_FILE);
}

static void a_fifo_that_comes_after_the_look_is_refused(void **state)
{
	int fd = file_create("swapped");

	(void)state;
	file_close(&fd);
	alarm(HUNG_SECONDS);
	assert_int_equal(file_open_regular("swapped"), -NOT_REGULAR_FILE);
	assert_true(path_is_fifo("swapped") && !unlink("swapped"));
}

static int enter_folder(void **state)
{
	(void)state;
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
	(void)state;
	return rmdir(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_regular_file_is_opened),
		cmocka_unit_test(a_fifo_that_comes_after_the_look_is_refused),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
