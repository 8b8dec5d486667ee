/* SPDX-License-Identifier: MIT */
/* A command that is forked now and run later, so that events can be opened on it in between. */
#ifndef AUXTAP_PLATFORM_PROCESS_CHILD_H
#define AUXTAP_PLATFORM_PROCESS_CHILD_H

#include <stdbool.h>
#include <stdint.h>

/* Start from all zeros, which stands for no child. */
struct child {
	int pid;	  /* 0 once it has been waited for. */
	int start_socket; /* One byte makes it exec, and the errno of a failure comes back. */
	int stop_pipe[2]; /* Each byte that is written sends it SIGTERM. */
	bool released;
	int exit_status, signal; /* How it ended: one of them, or neither for success. */
};

/* Fails at once for a program that is not there or not executable. Call it before any thread. */
int child_fork(struct child *child, char *const *argv, bool stdout_to_stderr);
/* Lets it exec. Returns 0, or exec's error. */
int child_release(struct child *child);
/* Whether it has ended, without waiting. */
bool child_reap(struct child *child);
/* Sends SIGTERM if it runs, and waits for it until the deadline. Returns whether it has ended. */
bool child_stop(struct child *child, uint64_t deadline_ns);

/* Whether any process exists, and has not begun to exit. */
bool process_is_alive(int pid);
int process_own_id(void);
/* Ends the calling process. */
_Noreturn void process_exit(int status);

/* Returns 0 if execvp() would find it, and could run it. */
int child_check_program(const char *name);

#endif
