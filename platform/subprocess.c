// SPDX-License-Identifier: MIT
#include "platform/subprocess.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "platform/file.h"
#include "platform/result.h"
#include "platform/wait.h"
#include "proto/text.h"

#define EXIT_NOT_RUN 127
#define LOG_OUT_NS   (2 * NS_PER_S)
#define RECHECK_NS   (5 * NS_PER_MS)

static _Noreturn void become(char *const *argv)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	execvp(argv[0], argv);
	_exit(EXIT_NOT_RUN);
}

int subprocess_on_terminal(const char *command, int *pid)
{
	struct termios raw;
	int ours, theirs;

	if (openpty(&ours, &theirs, NULL, NULL, NULL))
		return -errno;
	tcgetattr(theirs, &raw);
	cfmakeraw(&raw);
	tcsetattr(theirs, TCSANOW, &raw);
	fcntl(ours, F_SETFD, FD_CLOEXEC);
	file_set_blocking(ours, false);
	*pid = result_of(fork());
	if (!*pid) {
		login_tty(theirs);
		become((char *[]){ (char[]){ "/bin/sh" }, (char[]){ "-c" }, strdup(command),
				   NULL });
	}
	close(theirs);
	if (*pid > 0)
		return ours;
	close(ours);
	return *pid;
}

void subprocess_hang_up(int *fd, int pid)
{
	uint64_t deadline_ns = clock_steady_ns() + LOG_OUT_NS;

	file_close(fd);
	kill(-pid, SIGHUP);
	while (!waitpid(pid, NULL, WNOHANG)) {
		if (clock_steady_ns() > deadline_ns)
			kill(-pid, SIGKILL);
		wait_for(NULL, 0, clock_steady_ns() + RECHECK_NS);
	}
}

int subprocess_filter(char *const *argv, const char *path, void *output, size_t capacity)
{
	int ends[2], pid, bytes, status = -1;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	pid = result_of(fork());
	if (!pid) {
		if (dup2(file_open(path), FD_STDIN) < 0 || dup2(ends[1], FD_STDOUT) < 0)
			_exit(EXIT_NOT_RUN);
		become(argv);
	}
	close(ends[1]);
	bytes = pid < 0 ? pid : (int)file_read(ends[0], output, capacity);
	close(ends[0]);
	if (pid > 0)
		waitpid(pid, &status, 0);
	if (bytes < 0)
		return bytes;
	if ((size_t)bytes == capacity)
		return -EFBIG;
	return status ? -EIO : bytes;
}
