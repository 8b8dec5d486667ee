/* SPDX-License-Identifier: MIT */
/* The signals that ask a command to end: SIGINT, SIGTERM and SIGHUP. */
#ifndef AUXTAP_AGENT_BASE_STOP_SIGNAL_H
#define AUXTAP_AGENT_BASE_STOP_SIGNAL_H

#include <stdbool.h>

/* SIGHUP, or 0 under nohup. */
int hang_up_signal(void);
/* Returns a descriptor that they make readable, or an error. */
int stop_signals_open(void);

/*
 * Takes those that have come, and returns whether they hold a new request. timeout(1) signals its
 * child and then its own process group, so a prompt repeat from the same process is none.
 */
bool stop_requested(int fd);

#endif
