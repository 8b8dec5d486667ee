// SPDX-License-Identifier: MIT
#include "platform/process/wait.h"

#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "proto/base/text.h"

int wait_for(struct pollfd *fds, size_t count, uint64_t deadline_ns)
{
	uint64_t now_ns = clock_steady_ns();
	uint64_t left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
	struct timespec left = { (time_t)(left_ns / NS_PER_S), (long)(left_ns % NS_PER_S) };
	int ready = result_of(ppoll(fds, count, deadline_ns == CLOCK_NEVER ? NULL : &left, NULL));

	return ready == -EINTR ? 0 : ready;
}

int wakeup_open(void)
{
	return result_of(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
}

void wakeup_send(int wakeup)
{
	eventfd_write(wakeup, 1);
}

void wakeup_clear(int wakeup)
{
	eventfd_t rings;

	eventfd_read(wakeup, &rings);
}

int signals_open(const int *numbers)
{
	sigset_t set;

	sigemptyset(&set);
	for (; *numbers; numbers++)
		sigaddset(&set, *numbers);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return result_of(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

void signals_hold(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

bool signal_is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

struct caught_signal signals_next(int fd)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return (struct caught_signal){ 0 };
	return (struct caught_signal){ (int)info.ssi_signo, (int)info.ssi_pid };
}

void signals_ignore_write_faults(void)
{
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}
