// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail /* The product has one too. */

#include "agent/base/confine.h"
#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "platform/perf/perf_event.h"

enum attempt {
	READ_FILE,
	CREATE_INSIDE,
	CREATE_OUTSIDE,
	TCP_SOCKET,
	UNIX_SOCKET,
	OPEN_EVENT,
	RUN_PROGRAM,
	SEND_SIGNAL,
	TYPE_AT_TERMINAL,
	ATTEMPTS,
};

#define BIT(attempt) (1u << (attempt))

static int try(enum attempt attempt)
{
	switch (attempt) {
	case READ_FILE:
		return file_open("/proc/self/status");
	case CREATE_INSIDE:
		return file_create("inside/new");
	case CREATE_OUTSIDE:
		return file_create("new");
	case TCP_SOCKET:
		return result_of(socket(AF_INET, SOCK_STREAM, 0));
	case UNIX_SOCKET:
		return result_of(socket(AF_UNIX, SOCK_STREAM, 0));
	case OPEN_EVENT:
		return result_of(
			syscall(SYS_perf_event_open, NULL, OWN_TASK, ANY_CPU, NO_GROUP, -1));
	case RUN_PROGRAM:
		return result_of(syscall(SYS_execve, "absent", NULL, NULL));
	case SEND_SIGNAL:
		return result_of(kill(getpid(), 0));
	default:
		return result_of(ioctl(-1, TIOCSTI, "x"));
	}
}

/* In a child of its own. An attempt that gets as far as another error counts as allowed. */
static unsigned int allowed_with(unsigned int needs)
{
	unsigned int allowed = 0;
	int ends[2], status;

	assert_int_equal(pipe(ends), 0);
	if (!fork()) {
		if (confine_thread(&(struct user){ 0 }, &(struct confinement){ needs, "inside" }))
			_exit(1);
		for (enum attempt attempt = 0; attempt < ATTEMPTS; attempt++) {
			int result = try(attempt);

			allowed |= result == -EPERM || result == -EACCES ? 0 : BIT(attempt);
		}
		syscall(SYS_exit_group, file_write(ends[1], &allowed, sizeof(allowed)));
	}
	assert_true(wait(&status) > 0 && !status);
	assert_int_equal(file_read(ends[0], &allowed, sizeof(allowed)), sizeof(allowed));
	file_close(&ends[0]);
	file_close(&ends[1]);
	return allowed;
}

static void each_need_allows_its_own_calls_and_no_others(void **state)
{
	(void)state;
	assert_int_equal(allowed_with(0), BIT(READ_FILE));
	assert_int_equal(allowed_with(NEED_EVENTS), BIT(READ_FILE));
	assert_int_equal(allowed_with(NEED_REOPEN), BIT(READ_FILE) | BIT(OPEN_EVENT));
	assert_int_equal(allowed_with(NEED_NETWORK), BIT(READ_FILE) | BIT(TCP_SOCKET));
}

static void files_can_be_made_only_in_the_one_folder(void **state)
{
	char folder[] = "/tmp/auxtap-confine-XXXXXX";
	unsigned int allowed;

	(void)state;
	if (syscall(SYS_landlock_create_ruleset, NULL, 0, 1) < 1)
		skip();
	assert_true(mkdtemp(folder) && !chdir(folder) && !mkdir("inside", S_IRWXU));
	allowed = allowed_with(NEED_FILES);
	assert_true(!unlink("inside/new") && !rmdir("inside") && !rmdir(folder));
	assert_int_equal(allowed, BIT(READ_FILE) | BIT(CREATE_INSIDE));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_need_allows_its_own_calls_and_no_others),
		cmocka_unit_test(files_can_be_made_only_in_the_one_folder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
