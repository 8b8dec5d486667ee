// SPDX-License-Identifier: MIT
#include "platform/process/child.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "platform/fs/procfs.h"
#include "platform/process/wait.h"
#include "proto/base/text.h"

#define DEFAULT_PATH	 "/usr/local/bin:/bin:/usr/bin"
#define STOP_RECHECK_NS	 NS_PER_MS
#define PF_EXITING	 0x4
#define STAT_FLAGS_FIELD 7 /* Counted from the name. */
#define EXIT_NOT_RUN	 127

static int check_executable(const char *path)
{
	struct file_status status;
	int error = path_status(path, &status);

	if (!error && status.type == FILE_FOLDER)
		return -EISDIR;
	return error ? error : result_of(access(path, X_OK));
}

int child_check_program(const char *name)
{
	const char *folders = getenv("PATH");
	int error = -ENOENT;

	if (strchr(name, '/'))
		return check_executable(name);
	for (folders = folders ? folders : DEFAULT_PATH; error; folders++) {
		size_t length = strcspn(folders, ":");
		char path[PATH_MAX];
		int found = path_format(path, "%.*s%s%s", (int)length, folders, length ? "/" : "",
					name);

		found = found ? found : check_executable(path);
		if (!found || found == -EACCES)
			error = found;
		folders += length;
		if (!*folders)
			break;
	}
	return error;
}

static _Noreturn void wait_then_exec(int start_socket, char *const *argv, bool stdout_to_stderr)
{
	sigset_t none;
	char go;
	int error;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	if (stdout_to_stderr)
		dup2(FD_STDERR, FD_STDOUT);
	if (file_read(start_socket, &go, sizeof(go)) == sizeof(go)) {
		execvp(argv[0], argv);
		error = -errno;
		file_write(start_socket, &error, sizeof(error));
	}
	_exit(EXIT_NOT_RUN);
}

/*
 * Once we have changed user, kill() may no longer signal the child. So the child is made the owner
 * of a pipe, and the kernel signals it whenever the pipe is written to. That signal is checked
 * against the rights that we have now, and can reach no other process.
 */
static int open_stop_pipe(struct child *child)
{
	if (pipe2(child->stop_pipe, O_CLOEXEC) ||
	    fcntl(child->stop_pipe[0], F_SETOWN, child->pid) ||
	    fcntl(child->stop_pipe[0], F_SETSIG, SIGTERM) ||
	    fcntl(child->stop_pipe[0], F_SETFL, O_ASYNC))
		return -errno;
	return 0;
}

int child_fork(struct child *child, char *const *argv, bool stdout_to_stderr)
{
	int ends[2], pid, error = child_check_program(argv[0]);

	if (!error)
		error = result_of(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	if (error)
		return error;
	/* If our parent left SIGCHLD ignored, waitpid() could not report how the child ended. */
	signal(SIGCHLD, SIG_DFL);
	pid = result_of(fork());
	if (!pid) {
		close(ends[0]);
		wait_then_exec(ends[1], argv, stdout_to_stderr);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return pid;
	}
	*child = (struct child){ .pid = pid, .start_socket = ends[0], .stop_pipe = { -1, -1 } };
	return open_stop_pipe(child);
}

int child_release(struct child *child)
{
	int error = file_write(child->start_socket, "", 1);

	if (!error)
		file_read(child->start_socket, &error, sizeof(error));
	file_close(&child->start_socket);
	child->released = true;
	return error;
}

bool child_reap(struct child *child)
{
	int status;

	if (child->pid && waitpid(child->pid, &status, WNOHANG) == child->pid) {
		child->pid = 0;
		child->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
		child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	}
	return !child->pid;
}

bool child_stop(struct child *child, uint64_t deadline_ns)
{
	if (child_reap(child))
		return true;
	if (child->released)
		file_write(child->stop_pipe[1], "", 1);
	else
		shutdown(child->start_socket, SHUT_RDWR);
	while (!child_reap(child) && clock_steady_ns() < deadline_ns)
		wait_for(NULL, 0, clock_steady_ns() + STOP_RECHECK_NS);
	return !child->pid;
}

int process_own_id(void)
{
	return getpid();
}

bool process_is_alive(int pid)
{
	char path[PATH_MAX], text[1024];
	const char *at;
	uint64_t flags;

	path_format(path, "/proc/%d/stat", procfs_number_of(pid));
	at = path_read_text(path, text, sizeof(text)) > 0 ? strrchr(text, ')') : NULL;
	for (int field = 0; at && field < STAT_FLAGS_FIELD; field++)
		at = strchr(at + 1, ' ');
	if (!at)
		return false;
	at++;
	return !take_number(&at, 10, &flags) && !(flags & PF_EXITING);
}

void process_exit(int status)
{
	exit(status);
}
