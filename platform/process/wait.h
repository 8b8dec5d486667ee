/* SPDX-License-Identifier: MIT */
/* Waiting for descriptors, other threads and signals. */
#ifndef AUXTAP_PLATFORM_PROCESS_WAIT_H
#define AUXTAP_PLATFORM_PROCESS_WAIT_H

#include <poll.h>
#include <signal.h>
#include <stddef.h>

#include "platform/base/clock.h"

/*
 * Waits until one of fds is ready or clock_steady_ns() reaches deadline_ns, which may be
 * CLOCK_NEVER. Entries with a negative descriptor are skipped. Returns how many are ready.
 */
int wait_for(struct pollfd *fds, size_t count, uint64_t deadline_ns);

/* A wakeup is a descriptor that is readable from wakeup_send() until it is cleared. */
int wakeup_open(void);
void wakeup_send(int wakeup);
void wakeup_clear(int wakeup);

/* Takes over the listed signals (ending in 0). Returns a descriptor, readable while one waits. */
int signals_open(const int *numbers);
/* Keeps a signal waiting until signals_open() takes it over. */
void signals_hold(int number);
/* Whether our parent has had it ignored, as nohup does. */
bool signal_is_ignored(int number);

struct caught_signal {
	int number; /* 0 if none waits. */
	int sender; /* A pid, or 0 for the kernel or a terminal. */
};

struct caught_signal signals_next(int fd);
/* Makes a closed pipe and a file size limit into write errors, not fatal signals. */
void signals_ignore_write_faults(void);

#endif
