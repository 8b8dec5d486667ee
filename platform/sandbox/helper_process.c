// SPDX-License-Identifier: MIT
#include "platform/sandbox/helper_process.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "platform/process/wait.h"
#include "proto/base/text.h"

#define CHANNEL	     0
#define EXIT_WAIT_NS (200 * NS_PER_MS)

static void keep_only(int channel, bool keeps_stderr)
{
	int last = keeps_stderr ? FD_STDERR : CHANNEL;

	dup2(channel, CHANNEL);
	dup2(FD_STDERR, FD_STDOUT);
	if (!syscall(SYS_close_range, last + 1, ~0u, 0))
		return;
	/* Before Linux 5.9. */
	for (int fd = getdtablesize(); fd > last; fd--)
		close(fd);
}

static bool prepare_child(int channel, bool keeps_stderr, const struct user *user, int parent)
{
	sigset_t all;

	/* Ctrl-C reaches the whole group, and the parent still needs us while it finishes. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	keep_only(channel, keeps_stderr);
	/* In this order, because a change of user clears the parent's death signal. */
	return !privilege_drop(user, 0) && !prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL) &&
	       getppid() == parent;
}

int helper_process_fork(struct helper_process *helper, const struct user *user,
			void (*serve)(int channel, const void *argument), const void *argument)
{
	int ends[2], pid, parent = getpid();
	bool keeps_stderr = helper->keeps_stderr; /* *helper may be in memory that fork omits. */

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	pid = result_of(fork());
	if (!pid) {
		if (prepare_child(ends[1], keeps_stderr, user, parent))
			serve(CHANNEL, argument);
		_exit(0);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return pid;
	}
	helper->pid = pid;
	helper->channel = ends[0];
	return 0;
}

void helper_process_close(struct helper_process *helper)
{
	struct pollfd hangup = { .fd = helper->channel };

	if (!helper->pid)
		return;
	shutdown(helper->channel, SHUT_WR);
	if (wait_for(&hangup, 1, clock_steady_ns() + EXIT_WAIT_NS) > 0)
		waitpid(helper->pid, NULL, 0);
	file_close(&helper->channel);
	helper->pid = 0;
}
