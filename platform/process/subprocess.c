// SPDX-License-Identifier: MIT
#include "platform/process/subprocess.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "platform/process/wait.h"
#include "proto/base/text.h"

#define EXIT_NOT_RUN   127
#define EXIT_SIGNALLED 128
#define LOG_OUT_NS     (2 * NS_PER_S)
#define RECHECK_NS     (5 * NS_PER_MS)

static _Noreturn void become(char *const *argv)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	execvp(argv[0], argv);
	_exit(EXIT_NOT_RUN);
}

/*
 * ssh gives the far terminal the modes of this one, and the shell there has to echo and to read
 * lines. So the usual modes stay, and EXTPROC keeps the kernel from acting on them here.
 */
static void make_transparent(int terminal)
{
	struct termios modes;

	tcgetattr(terminal, &modes);
	modes.c_lflag |= EXTPROC;
	modes.c_oflag &= ~(tcflag_t)OPOST;
	tcsetattr(terminal, TCSANOW, &modes);
}

int subprocess_on_terminal(const char *command, int *pid)
{
	int ours, theirs;

	if (openpty(&ours, &theirs, NULL, NULL, NULL))
		return -errno;
	make_transparent(theirs);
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

int subprocess_on_socket(char *const *argv, int *pid)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	*pid = result_of(fork());
	if (!*pid) {
		setpgid(0, 0);
		if (dup2(ends[1], FD_STDIN) < 0 || dup2(ends[1], FD_STDOUT) < 0)
			_exit(EXIT_NOT_RUN);
		become(argv);
	}
	close(ends[1]);
	if (*pid > 0)
		return ends[0];
	close(ends[0]);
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

static int await_exit(int pid, struct pollfd fds[2], uint64_t deadline_ns)
{
	int status, error = 0;

	while (!waitpid(pid, &status, error ? 0 : WNOHANG)) {
		error = !wait_for(fds, 2, deadline_ns) ? -ETIMEDOUT
			: fds[1].revents	       ? -ECANCELED
						       : 0;
		signals_next(fds[0].fd);
		if (error)
			kill(-pid, SIGKILL);
	}
	if (error)
		return error;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status);
}

int subprocess_run(char *const *argv, int cancel, uint64_t deadline_ns)
{
	struct pollfd fds[] = { { signals_open((const int[]){ SIGCHLD, 0 }), POLLIN, 0 },
				{ cancel, POLLIN, 0 } };
	int result;

	signal(SIGCHLD, SIG_DFL);
	result = fds[0].fd < 0 ? fds[0].fd : result_of(fork());
	if (!result) {
		setpgid(0, 0);
		prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
		if (dup2(file_open("/dev/null"), FD_STDIN) < 0)
			close(FD_STDIN);
		become(argv);
	}
	if (result > 0) {
		setpgid(result, result);
		result = await_exit(result, fds, deadline_ns);
	}
	file_close(&fds[0].fd);
	return result;
}
