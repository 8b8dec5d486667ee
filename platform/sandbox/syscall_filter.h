/* SPDX-License-Identifier: MIT */
/* A seccomp filter for one thread. What it does not allow fails with EPERM. */
#ifndef AUXTAP_PLATFORM_SANDBOX_SYSCALL_FILTER_H
#define AUXTAP_PLATFORM_SANDBOX_SYSCALL_FILTER_H

/* Any thread may use the descriptors that it has, wait, read files, and end. */
enum need {
	NEED_EVENTS = 1 << 0,	/* Control the perf events that are open. */
	NEED_REOPEN = 1 << 1,	/* Open and map new ones. */
	NEED_NETWORK = 1 << 2,	/* Make TCP connections. */
	NEED_FILES = 1 << 3,	/* Create, rename and remove files. */
	NEED_TERMINAL = 1 << 4, /* Change the settings of a terminal that is open. */
	NEED_ACCEPT = 1 << 5,	/* Take connections on a socket that listens. */
};

/* For the calling thread, which has given up new privileges. -EINVAL: the kernel has no seccomp. */
int syscall_filter_enter(unsigned int needs);

#endif
