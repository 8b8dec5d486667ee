/* SPDX-License-Identifier: MIT */
/* Runs other programs, such as ssh, gzip or a command of the user. */
#ifndef AUXTAP_PLATFORM_PROCESS_SUBPROCESS_H
#define AUXTAP_PLATFORM_PROCESS_SUBPROCESS_H

#include "proto/base/bytes.h"

/*
 * Runs a command line with sh, in a session of its own on a new, raw terminal. Returns the other,
 * non-blocking end of that, and sets *pid.
 */
int subprocess_on_terminal(const char *command, int *pid);
/*
 * Runs a program in a process group of its own, with a socket as its input and its output. Returns
 * the other end of that, and sets *pid.
 */
int subprocess_on_socket(char *const *argv, int *pid);
/* Hangs up, gives it a moment to log out, and then kills its process group. */
void subprocess_hang_up(int *fd, int pid);

/*
 * Runs a program on a file, and keeps its output. Returns how many bytes that has, -EFBIG if they
 * fill the buffer, or -EIO if the program failed.
 */
int subprocess_filter(char *const *argv, const char *path, void *output, size_t capacity);

/*
 * Runs a program with no input, in a process group of its own. Returns its exit status, or 128 plus
 * the signal that killed it. At the deadline, or once cancel is readable, it kills the group and
 * returns -ETIMEDOUT or -ECANCELED. For a process with one thread.
 */
int subprocess_run(char *const *argv, int cancel, uint64_t deadline_ns);

#endif
